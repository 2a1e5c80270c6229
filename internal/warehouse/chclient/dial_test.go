package chclient

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/localhouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/localhouse/housetest"
)

func TestStatementsThatAreCancelledAsTheyEndLeaveTheServerUp(t *testing.T) {
	server := housetest.Own(t, localhouse.Options{})
	client, err := Connect(t.Context(), Config{DSN: server.NativeDSN("default")})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Duration(random.IntN(2000))*time.Microsecond, cancel)
		_ = client.Exec(ctx, "SELECT 1") // It may have been cancelled.
		if err := client.Exec(t.Context(), "SELECT 1"); err != nil {
			t.Fatal(err)
		}
	}
}
