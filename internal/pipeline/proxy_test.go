package pipeline

import (
	"crypto/tls"
	"net"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// proxy stands between an engine and ClickHouse, and shows the test each statement that writes.
type proxy struct {
	address string

	mu          sync.Mutex
	connections []net.Conn
	refusing    bool
	// before is called ahead of a statement, and after ahead of its answer. Each reports whether that is passed on.
	before, after func(statement string) bool
	// dropping, if set, is held while a hook sees a DROP. A run stops waiting for a slow DROP and goes on, so without
	// it the hook of the next statement, or the end of the run, could overtake that hook.
	dropping *sync.Mutex
}

// writingStarts begin the statements that write. In a URL they have a plus for the space.
var writingStarts = []string{
	"CREATE TABLE", "ALTER TABLE", "DROP TABLE", "RENAME TABLE", "EXCHANGE TABLE", "DETACH TABLE", "ATTACH TABLE",
	"INSERT INTO", "DELETE FROM",
}

// writingStatement returns the one in a packet of either protocol, or "". It leaves out those of the heartbeat and the
// run log. A regexp over every packet would take minutes under the race detector.
func writingStatement(packet string) string {
	first := len(packet)
	for _, start := range writingStarts {
		for _, spelling := range []string{start, strings.ReplaceAll(start, " ", "+")} {
			if at := strings.Index(packet, spelling); at >= 0 {
				first = min(first, at)
			}
		}
	}
	statement := packet[first:]
	if end := strings.IndexFunc(statement, func(r rune) bool { return r < ' ' || r > '~' }); end >= 0 {
		statement = statement[:end]
	}
	isOnLock := strings.Contains(statement, "_pagehouse_lock") && strings.Contains(statement, "MODIFY COMMENT")
	if strings.Contains(statement, "_pagehouse_runs") || (isOnLock && heartbeat.MatchString(statement)) {
		return ""
	}
	return statement
}

var heartbeat = regexp.MustCompile(`"beat\\*":[1-9]`)

func newProxy(t *testing.T, target string, secure *tls.Config) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &proxy{address: listener.Addr().String()}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	t.Cleanup(func() { listener.Close(); p.cut(true) })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client, target)
		}
	}()
	return p
}

func (p *proxy) watch(before, after func(string) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.before, p.after = before, after
}

// awaitDrops makes the hooks of DROP statements take turns, and returns a function that waits for the one at work.
func (p *proxy) awaitDrops() (wait func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	dropping := new(sync.Mutex)
	p.dropping = dropping
	return func() {
		dropping.Lock()
		defer dropping.Unlock()
	}
}

// cut ends every connection, and with refuse all later ones too.
func (p *proxy) cut(refuse bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.connections {
		c.Close()
	}
	p.connections, p.refusing = nil, refuse
}

func (p *proxy) serve(client net.Conn, target string) {
	defer client.Close()
	p.mu.Lock()
	refusing := p.refusing
	p.connections = append(p.connections, client)
	p.mu.Unlock()
	// The embedded server can abort if a client leaves before its greeting, so it is dialled only once there is one.
	buffer := make([]byte, 1<<16)
	n, err := client.Read(buffer)
	if refusing || err != nil {
		return
	}
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	pending := make(chan string, 1)
	go p.answer(client, server, pending)
	// Closing only this half lets the server finish what it was sent.
	defer server.(*net.TCPConn).CloseWrite() //nolint:errcheck // The server may be gone.
	for ; err == nil; n, err = client.Read(buffer) {
		if statement := writingStatement(string(buffer[:n])); statement != "" {
			if !p.passes(&p.before, statement) {
				return
			}
			select {
			case pending <- statement:
			default:
			}
		}
		if _, err := server.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (p *proxy) answer(client, server net.Conn, pending <-chan string) {
	defer server.Close()
	for buffer := make([]byte, 1<<16); ; {
		n, err := server.Read(buffer)
		select {
		case statement := <-pending:
			if !p.passes(&p.after, statement) {
				client.Close()
			}
		default:
		}
		if _, _ = client.Write(buffer[:n]); err != nil {
			client.Close()
			return
		}
	}
}

func (p *proxy) passes(hook *func(string) bool, statement string) bool {
	p.mu.Lock()
	decide, dropping := *hook, p.dropping
	p.mu.Unlock()
	if dropping != nil && strings.HasPrefix(statement, "DROP") {
		dropping.Lock()
		defer dropping.Unlock()
	}
	return decide == nil || decide(statement)
}
