package pipeline

import (
	"flag"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/leaktest"
)

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		*faultStep = shortFaultStep
	}
	leaktest.Main(m)
}
