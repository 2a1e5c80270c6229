package watermark

import (
	"encoding/binary"
	"encoding/json"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/sealed"
)

// sealedEntry is an entry as the state table has it, which anyone who may read the database can see.
type sealedEntry struct {
	entry
	// Sealed holds the entry's sourceTexts, if it has any.
	Sealed string `json:"sealed,omitempty"`
}

// sourceTexts is what the source wrote for us to send back. It may hold a credential, or a value that is hashed.
// It is stored as JSON, so its names must stay.
type sourceTexts struct {
	Token     string `json:"token,omitempty"`
	NextToken string `json:"next_token,omitempty"`
	Cursor    Cursor `json:"cursor,omitzero"`
	// These are hashes of whole records.
	LastRecord     uint64 `json:"last_record,omitempty"`
	NextLastRecord uint64 `json:"next_last_record,omitempty"`
}

// swap exchanges the texts with those of an entry.
func (t *sourceTexts) swap(e *entry) {
	t.Token, e.Token = e.Token, t.Token
	t.NextToken, e.Progress.Token = e.Progress.Token, t.NextToken
	t.Cursor, e.Progress.Cursor = e.Progress.Cursor, t.Cursor
	t.LastRecord, e.LastRecord = e.LastRecord, t.LastRecord
	t.NextLastRecord, e.Progress.LastRecord = e.Progress.LastRecord, t.NextLastRecord
}

// Seal returns the stored form of an entry that an Update gave.
func Seal(key sealed.Key, id uint64, encoded []byte) []byte {
	stored := sealedEntry{entry: decodeEntry(encoded)}
	var texts sourceTexts
	texts.swap(&stored.entry)
	if texts == (sourceTexts{}) {
		return encoded
	}
	plain, _ := json.Marshal(texts) // Plain fields cannot fail.
	stored.Sealed = key.Seal(plain, binary.BigEndian.AppendUint64(nil, id))
	encoded, _ = json.Marshal(stored)
	return encoded
}

// Unseal reverses Seal. If the key does not fit, it reports false, and the entry lacks its tokens and its cursor.
func Unseal(key sealed.Key, id uint64, encoded []byte) (opened []byte, isWhole bool) {
	var stored sealedEntry
	if err := json.Unmarshal(encoded, &stored); err != nil || stored.Sealed == "" {
		return encoded, err == nil
	}
	var texts sourceTexts
	plain, err := key.Open(stored.Sealed, binary.BigEndian.AppendUint64(nil, id))
	if err == nil {
		err = json.Unmarshal(plain, &texts)
	}
	texts.swap(&stored.entry)
	return stored.encode(), err == nil
}
