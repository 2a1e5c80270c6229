package chclient

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"
)

// insertNative streams blocks over a connection of its own. It uses the low-level driver, which sends our column
// buffers as they are.
func (w *Writer) insertNative(deadline time.Time) error {
	// A server can abort when a client goes away in mid-handshake, so a handshake runs to its end.
	native, err := ch.Dial(context.WithoutCancel(w.ctx), w.client.nativeOptions())
	if err != nil {
		return err
	}
	defer native.Close()
	input := slices.Clone(w.input)
	onInput := func(ctx context.Context) error {
		if more, err := w.awaitBlock(ctx, deadline); err != nil || more {
			return err
		}
		// The library reads the input once more at the end, by when the block has been given back.
		input[0].Data = new(proto.ColUInt8)
		return io.EOF
	}
	err = native.Do(w.ctx, ch.Query{Body: w.sql + " VALUES", Input: input, OnInput: onInput})
	if exception, ok := ch.AsException(err); ok {
		return &clickhouse.Exception{Code: int32(exception.Code), Message: exception.Message}
	}
	return err
}

func (c *Client) nativeOptions() ch.Options {
	options := ch.Options{
		Address:          c.options.Addr[0],
		Database:         c.server.defaultDatabase,
		User:             c.options.Auth.Username,
		Password:         c.options.Auth.Password,
		TLS:              c.options.TLS,
		DialTimeout:      c.options.DialTimeout,
		HandshakeTimeout: c.options.DialTimeout,
		Compression:      c.nativeCompression(),
	}
	if options.TLS == nil {
		options.Dialer = drainingDialer{timeout: options.DialTimeout}
	}
	settings := clickhouse.Settings{}
	maps.Copy(settings, c.options.Settings)
	maps.Copy(settings, c.settings)
	for key, value := range settings {
		options.Settings = append(options.Settings, ch.Setting{Key: key, Value: fmt.Sprint(value)})
	}
	return options
}

var nativeCompressions = map[clickhouse.CompressionMethod]ch.Compression{
	clickhouse.CompressionLZ4:   ch.CompressionLZ4,
	clickhouse.CompressionLZ4HC: ch.CompressionLZ4HC,
	clickhouse.CompressionZSTD:  ch.CompressionZSTD,
}

func (c *Client) nativeCompression() ch.Compression {
	if asked := c.options.Compression; asked != nil {
		return nativeCompressions[asked.Method]
	}
	// Compression pays across a network, and is wasted on loopback.
	host, _, _ := net.SplitHostPort(c.options.Addr[0])
	if host == "localhost" || net.ParseIP(host).IsLoopback() {
		return ch.CompressionDisabled
	}
	return ch.CompressionLZ4
}
