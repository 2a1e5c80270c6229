package main

import (
	"fmt"
	"strings"
)

// config is the Terraform configuration of a workload, with every tuning setting at its default.
func (w workload) config(baseURL, caFile string) string {
	var service, pipeline, parents strings.Builder
	if w.gzipOverTLS {
		fmt.Fprintf(&service, "tls { ca_file = %q }\n", caFile)
	}
	if w.keyed {
		pipeline.WriteString("key = [\"seq\"]\n")
	}
	pipeline.WriteString(attribute("mode", w.mode) + w.condition)
	if w.job == appendNew || w.keepsAbsentKeys() || w.childWatermarks {
		pipeline.WriteString(incremental)
	}
	if w.paging == byParent {
		parents.WriteString(parentDataset)
		pipeline.WriteString(parentBlock)
	}
	if !w.inferred {
		for _, c := range w.columns {
			pipeline.WriteString(c.block())
		}
	}
	return fmt.Sprintf(resources, baseURL, &service, w.dataset(), w.pipelines, &pipeline) + parents.String()
}

const resources = `terraform {
  required_providers {
    pagehouse = { source = "pagehouse/pagehouse" }
  }
}
resource "pagehouse_rest_linked_service" "api" {
  base_url = %q
  %s
}
resource "pagehouse_rest_dataset" "records" {
  linked_service = pagehouse_rest_linked_service.api
  %s
}
resource "pagehouse_copy_pipeline" "copy" {
  count    = %d
  dataset  = pagehouse_rest_dataset.records
  table    = "t${count.index}"
  order_by = ["seq"]
  %s
}
`

const incremental = `incremental {
  column    = "seq"
  parameter = "since"
  initial   = "0"
}
`

const parentDataset = `resource "pagehouse_rest_dataset" "parents" {
  linked_service = pagehouse_rest_linked_service.api
  relative_url   = "parents"
  records_path   = "items"
  pagination { type = "page_number" }
}
`

const parentBlock = `parent {
  dataset = pagehouse_rest_dataset.parents
  bind    = { id = "id" }
}
`

func (w workload) dataset() string {
	url, records := w.paging, "items"
	var settings, rule []string
	switch w.paging {
	case byLink:
		rule = []string{`type = "next_url"`, `path = "paging.next"`}
	case byCursor:
		rule = []string{`type = "cursor"`, `path = "paging.after"`, `param = "after"`}
	case byParent:
		url += "/{{id}}"
		settings = []string{"parameters = { id = null }"}
		rule = []string{`type = "none"`}
	case asOneFile:
		records, rule = "", []string{`type = "none"`}
	case byNumber:
		total := "meta.page_count"
		switch w.shape.format {
		case "jsonl":
			records, total = "", "header:X-Page-Count"
		case "xml":
			records, total = "events.event", "events._attrs.pages"
		}
		rule = []string{`type = "page_number"`, fmt.Sprintf("total_pages_path = %q", total)}
	}
	if w.job == appendNew {
		url, settings = url+"?since={{since}}", []string{"parameters = { since = null }"}
	}
	if w.keepsAbsentKeys() {
		// The API passes over this parameter: it is given only the pages that changed.
		url, settings = url+"?changed={{since}}", []string{"parameters = { since = null }"}
	}
	if w.childWatermarks {
		url, settings = url+"?changed={{since}}", []string{"parameters = { id = null, since = null }"}
	}
	return attribute("relative_url", url) + attribute("format", w.shape.format) + attribute("records_path", records) +
		strings.Join(settings, "\n") + "\npagination {\n" + strings.Join(rule, "\n") + "\n}"
}

func (c column) block() string {
	return "column {\n" + attribute("name", c.name) + attribute("type", c.kind) + attribute("path", c.path) +
		attribute("from", c.from) + attribute("format", c.format) + "}\n"
}

// attribute leaves an empty value unset.
func attribute(name, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf("%s = %q\n", name, value)
}
