package chclient

import (
	"context"
	"io"
	"net"
	"os"
	"time"
)

// A socket that is closed with an answer unread resets its connection, as happens when a statement is cancelled just as
// it ends. A server logs that as an error, and the embedded build, which has no TLS, aborts. So a plain native
// connection reads the rest before it goes.

// maxDrain bounds the wait for a server to end its side of a connection.
const maxDrain = time.Minute

// drainingDialer makes TCP connections that are never reset by closing them.
type drainingDialer struct{ timeout time.Duration }

func (d drainingDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: d.timeout}
	conn, err := dialer.DialContext(ctx, network, address)
	if tcp, ok := conn.(*net.TCPConn); ok {
		return drainingConn{tcp}, nil
	}
	return conn, err
}

func (d drainingDialer) dial(ctx context.Context, address string) (net.Conn, error) {
	return d.DialContext(ctx, "tcp", address)
}

type drainingConn struct{ *net.TCPConn }

// Close returns at once, and ends the reads and writes under way. The socket lives on in a duplicate.
func (c drainingConn) Close() error {
	socket, err := c.File()
	if err != nil {
		return c.TCPConn.Close()
	}
	_ = c.CloseWrite() // It fails only if the connection has ended.
	err = c.TCPConn.Close()
	go drain(socket)
	return err
}

// drain has nobody to tell of an error, and the socket is closed in any case.
func drain(socket *os.File) {
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return
	}
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(maxDrain))
	_, _ = io.Copy(io.Discard, conn)
}
