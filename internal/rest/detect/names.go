package detect

import (
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/naming"
)

// meaning is a set of things that a name may stand for.
type meaning uint64

const (
	pagingObject meaning = 1 << iota
	nextPage
	nextMember
	bareCursor
	moreFlag
	doneFlag
	firstFlag
	previousFlag
	unambiguous
	totalPages
	totalRecords
	pageNumber
	recordOffset
	pageSize
	recordList
	sideList
	headerList
	recordElement
	errorReport
	successFlag
	statusWord
	remainingCount
	quotaField
	totalRelation
	requestedSize
	partialFlag
	searchParts
	failedParts
	recordID
	scrollToken
	lastSequence
	stateCount
	responseInfo
	pageLimit
	errorDetail
	anyCount
)

// names is the table of all the names that are recognised. A pattern matches a whole name as naming.Plain spells it.
var names = []struct {
	means   meaning
	pattern *regexp.Regexp
}{
	// An object that holds paging fields: Slack's response_metadata, Relay's pageInfo, Cloudflare's result_info,
	// Pipedrive's additional_data, Zoho's page_context, MediaWiki's continue, Hydra's view, ArcGIS's properties.
	{pagingObject, whole(`meta|metadata|responsemetadata|pager|pages?|pageinfo|pagemeta|info|resultinfo|links?|` +
		`cursors?|additionaldata|attrs|attributes|total|next|nextpage|navigation|view|continue|pagecontext|` +
		`pagedetails|properties|\w*(paging|pagination)\w*`)},
	// The link or cursor of the next page: OData's nextLink, Google's nextPageToken, Solr's nextCursorMark,
	// Kubernetes' continue, DynamoDB's LastEvaluatedKey, OAI-PMH's resumptionToken, Salesforce's Sforce-Locator.
	{nextPage, whole(`(odata)?next(page|paging|records|results?|continuation|batch|max)?` +
		`(link|url|uri|href|path|cursor|token|key|marker|offset|id|number|start|cursormark)?|` +
		`(ms)?continuation(token|marker)?|continue(token)?|lastevaluatedkey|resumptiontoken|sforcelocator`)},
	// The link or cursor inside an object called next: HAL's next.href, HubSpot's next.after, Asana's next_page.offset.
	{nextMember, whole(`href|url|uri|link|after|cursor|token|offset|page|text`)},
	// A cursor that is often sent on the last page too: Relay's endCursor, Zendesk's after_cursor, CouchDB's bookmark.
	{bareCursor, whole(`cursor|after|endcursor|aftercursor|afterurl|pagetoken|scrollid|bookmark|marker`)},
	// Where a feed of changes stands, on every page: CouchDB's last_seq.
	{lastSequence, whole(`lastseq(uence)?`)},
	// True while there is more: Stripe's has_more, Relay's hasNextPage, S3's IsTruncated,
	// ArcGIS's exceededTransferLimit, Pipedrive's more_items_in_collection.
	{moreFlag, whole(`has(more|next)(pages?|results|items|records|rows|data)?|` +
		`more(results|records|items|itemsincollection|data)?(available)?|(is)?truncated|exceededtransferlimit`)},
	// False while there is more: Salesforce's done, Jira's isLast, Spring Data's last, Zendesk's end_of_stream,
	// BigQuery's jobComplete.
	{doneFlag, whole(`done|last|islast|(is)?lastpage|endofstream|jobcomplete`)},
	// False after the first page: Spring Data's first.
	{firstFlag, whole(`(is)?first(page)?`)},
	// True after the first page: Relay's hasPreviousPage.
	{previousFlag, whole(`hasprev(ious)?(page)?`)},
	// A count of the records after this page: CouchDB's pending, Kubernetes' remainingItemCount.
	{remainingCount, whole(`pending|(num)?remaining(items?|records?|results?|rows?)?(count)?|` +
		`(items|records|results|rows|count|total)(remaining|left)`)},
	// Shows that a "remaining" beside it counts requests: GitHub's rate.reset.
	{quotaField, whole(`resets?(at|in|time|after)?|used|quota\w*|ratelimit\w*|credits?\w*|retryafter`)},
	// Shows that a "pending" beside it counts the records in one state, as in a summary of tasks or payments.
	{stateCount, whole(`completed?|done|failed|succeeded|successful|running|active|approved|rejected|cancell?ed|` +
		`paid|shipped|closed|resolved`)},
	// Says whether the total is exact: Elasticsearch's hits.total.relation.
	{totalRelation, whole(`(total(hits|count)?)?relation`)},
	// A name that speaks of paging in whatever object it stands, as any moreFlag does: GraphQL's connections,
	// Twitter's search_metadata.next_results.
	{unambiguous, whole(`has(more|next)\w*|next(page|records|results)?(link|url|uri|cursor|token)|` +
		`next(page|results)`)},
	// WordPress's X-WP-TotalPages, Laravel's last_page, Algolia's nbPages.
	{totalPages, whole(`(wp)?totalpages?|pages|pagecount|pagestotal|lastpage|numpages|nbpages|numberofpages|` +
		`totalpagecount`)},
	// Django REST framework's count, Salesforce's totalSize, Spring Data's totalElements, Solr's numFound,
	// OGC's numberMatched.
	{totalRecords, whole(`(wp)?total((record|row)?count|records?|results|items|size|elements|entries|hits|rows)?|` +
		`(odata)?count|recordstotal|nbhits|numfound|numbermatched`)},
	// Any count that may be that of a query's results: DataTables' recordsFiltered, OGC's numberMatched.
	{anyCount, whole(`\w*(total|count|filtered|match|found|hits)\w*`)},
	// Laravel's current_page, Spring Data's number.
	{pageNumber, whole(`page|currentpage|pagenumber|pageno|pagenum|pageindex|number`)},
	// Jira's startAt, SCIM's startIndex, Elasticsearch's from.
	{recordOffset, whole(`offset|skip|start|startat|startindex|from`)},
	// A query parameter that sets the size of a page: GitHub's per_page, OData's $top, Jira's maxResults.
	{pageSize, whole(`\w*(limit|size|perpage|count|max|top|rows|take)\w*`)},
	// The same, where the name leaves no doubt.
	{requestedSize, whole(`limit|size|perpage|page(size|limit|len)|maxresults|top|rows|take|count|sysparmlimit|` +
		`resultrecordcount`)},
	// The same in a response: Spotify's limit, Jira's maxResults.
	{pageLimit, whole(`limit|perpage|pagesize|maxresults`)},
	// A cursor that names a position kept on the server: Elasticsearch's scroll_id, Intercom's scroll_param.
	{scrollToken, whole(`\w*scroll\w*`)},
	// What tells a record from the others: most APIs' id, MongoDB's and Elasticsearch's _id.
	{recordID, whole(`id|uuid`)},
	// The list of records: Stripe's data, OData's value, Relay's edges, Atom's entry, GeoJSON's features.
	{recordList, whole(`data|items?|results?|records?|rows?|values?|docs|documents|hits|entries|entry|elements|` +
		`edges|nodes|content|objects|list|resources|features`)},
	// A list that comes beside the records: JSON:API's included, Elasticsearch's aggregations, Atom's author.
	{sideList, whole(`links?|errors?|warnings|included|includes|facets|aggregations|meta|metadata|columns|fields|` +
		`schema|attrs|category|author|pagination|paging`)},
	// The names for rows that are arrays: pandas' columns, Nasdaq Data Link's column_names, BigQuery's fields.
	{headerList, whole(`\w*(columns?|headers?|fields?)(names)?`)},
	// One record in XML: RSS's item, Atom's entry, OAI-PMH's record.
	{recordElement, whole(`item|entry|record|row`)},
	// What went wrong, under a status of 200: GraphQL's errors, ServiceNow's error, SOAP's Fault,
	// Google Places' error_message.
	{errorReport, whole(`errors?|fault|errormessages?`)},
	// What comes with an error, or says it in words: RFC 9457's title and detail, GitHub's documentation_url,
	// Spring's timestamp and path, Alpha Vantage's Note and Information.
	{errorDetail, whole(`(error|err|status)?(code|message|msg|type|description|reason|details?)|messages|title|` +
		`note|info(rmation)?|instance|timestamp|path|(documentation|help)ur[li]|` +
		`(request|trace|correlation)id|retry\w*`)},
	// An object that speaks of the response as a whole: Solr's responseHeader, CoinMarketCap's status.
	{responseInfo, whole(`meta|metadata|response(metadata|header)|status`)},
	// False after a failure, under a status of 200: Slack's ok, CKAN's success.
	{successFlag, whole(`ok|success`)},
	// "error" or "failure" after a failure: Prometheus's and ServiceNow's status.
	{statusWord, whole(`status`)},
	// True if a search gave up early: Elasticsearch's timed_out, GitHub's incomplete_results, Solr's partialResults,
	// Google Drive's incompleteSearch, Typesense's search_cutoff, Algolia's timeoutHits.
	{partialFlag, whole(`(is)?timed?out(hits)?|searchcutoff|` +
		`(is)?(partial|incomplete)(results?|response|search|data|failure)?`)},
	// The parts of an index, and how many of them gave no answer: Elasticsearch's _shards.failed.
	{searchParts, whole(`shards|clusters`)},
	{failedParts, whole(`failed`)},
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile("^(?:" + pattern + ")$") }

// Every page of a dataset has the same few names, so their meanings are cached. The bounds keep the cache small
// when the names are data, as in an object that is keyed by id.
const (
	maxCachedNames      = 4096
	maxCachedNameLength = 40
)

var (
	cachedMeanings sync.Map
	cachedNames    atomic.Int64
)

// meaningsOf looks up a name in the spelling of naming.Plain.
func meaningsOf(plain string) meaning {
	if cached, ok := cachedMeanings.Load(plain); ok {
		found, _ := cached.(meaning)
		return found
	}
	var found meaning
	for _, entry := range names {
		if entry.pattern.MatchString(plain) {
			found |= entry.means
		}
	}
	if len(plain) <= maxCachedNameLength && cachedNames.Add(1) <= maxCachedNames {
		cachedMeanings.Store(strings.Clone(plain), found)
	}
	return found
}

// means reports whether a name in the spelling of naming.Plain has any of the wanted meanings.
func means(plain string, wanted meaning) bool { return meaningsOf(plain)&wanted != 0 }

// localName is naming.Plain without a vocabulary's prefix, as in hydra:next and @iot.nextLink.
func localName(name string) string { return naming.Plain(name[strings.LastIndexAny(name, ":.")+1:]) }

// IsPageSizeName reports whether a query parameter seems to set the size of a page.
func IsPageSizeName(name string) bool { return means(naming.Plain(name), pageSize) }
