package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

func incrementalBlock() schema.Block {
	return schema.SingleNestedBlock{
		MarkdownDescription: "Ask only for what is new. Each iteration and each parent has a watermark of its own, " +
			"which is committed with the rows. Not for `replace`.",
		Attributes: map[string]schema.Attribute{
			"column": optionalText("The time or number column whose greatest value is the watermark. " +
				"Required, unless `token_path` is set."),
			"parameter": optionalText("The placeholder that gets the watermark, less `lookback`. " +
				"Required, unless `order` is set."),
			"initial": neededText("What the placeholder gets on the first run, as written. " +
				"With `token_path`, `\"\"` leaves the query value out."),
			"lookback": optionalText("How far before the watermark to start: for a time, a duration or days such as " +
				"`3d`, and otherwise a number. Records read again are not loaded twice."),
			"step": optionalText("Read from the watermark to now in windows of this size, side by side: " +
				"a duration, days such as `7d`, or calendar months such as `1mo`. Needs `end_parameter`."),
			"end_parameter": optionalText("The placeholder that gets the end of each window."),
			"end": optionalText("How the API reads `end_parameter`: " + choices(config.WindowEnds) + ". " +
				"Required where windows are written as dates. Otherwise the default is `exclusive`."),
			"max_records": optionalCount("The most records that the API gives for one query. " +
				"A window that reaches it is halved until it fits."),
			"order": optionalText("`newest_first` stops paging after the first page that holds a record " +
				"older than the watermark. Records out of that order are an error."),
			"token_path": optionalText("In place of `column`: the path to an opaque token or URL in the last page, " +
				"which `parameter` gets on the next run. It is never printed."),
			"format": optionalText("How to spell the watermark: `unix`, `unix_ms`, `unix_us` or a strftime pattern. " +
				"Default: as the source does."),
			"time_zone": optionalText("The IANA zone in which to spell the watermark."),
			"reset": optionalText("Any text. A change reloads the table whole, from `initial`, " +
				"which also picks up deletions at the source. A history keeps its versions, and closes the keys " +
				"that are gone."),
		},
		Blocks: map[string]schema.Block{
			"expired_when": responseConditions("With `token_path`: a response that meets any of these says that " +
				"the token is no longer valid, so the table is reloaded as by `reset`. Default: status 410."),
		},
	}
}

func decodeIncremental(v value) config.Incremental {
	return config.Incremental{
		Column:       v.get("column").text(),
		Parameter:    v.get("parameter").text(),
		Initial:      v.get("initial").text(),
		Lookback:     v.get("lookback").text(),
		Step:         v.get("step").text(),
		EndParameter: v.get("end_parameter").text(),
		End:          v.get("end").text(),
		MaxRecords:   v.get("max_records").int64(),
		Order:        v.get("order").text(),
		TokenPath:    v.get("token_path").text(),
		ExpiredWhen:  listOf(v.get("expired_when"), decodeCondition),
		Format:       v.get("format").text(),
		TimeZone:     v.get("time_zone").text(),
		Reset:        v.get("reset").text(),
	}
}
