package servers

import (
	"bytes"
	"crypto/sha1"
	"crypto/subtle"
	"io"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Packets of MySQL's protocol, version 4.1.
const (
	scramble = "simulated-scramble-0"
	// The capabilities are long passwords, protocol 4.1, secure connection and plugin authentication.
	greeting = "\x0a8.0.0-simulated\x00\x01\x00\x00\x00" + "simulate\x00" +
		"\x01\x82" + "\x2d\x02\x00" + "\x08\x00" + "\x15" +
		"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" + "d-scramble-0\x00" + "mysql_native_password\x00"
	okPacket     = "\x00\x00\x00\x02\x00\x00\x00"
	eofPacket    = "\xfe\x00\x00\x02\x00"
	accessDenied = "\xff\x15\x04#28000Access denied"
	textColumn   = "\x03def\x00\x00\x00\x05value\x00\x0c\x2d\x00\xff\x00\x00\x00\xfd\x00\x00\x00\x00\x00"

	commandQuit, commandQuery = 1, 3
	// loginHeader is the length of what comes before the user's name.
	loginHeader = 32
)

// MySQL remembers databases, users and grants, and accepts every other statement without effect.
// It checks the password of a user that a statement made, and takes any other for the administrator.
type MySQL struct {
	mu         sync.Mutex
	databases  map[string]bool
	passwords  map[string]string
	grants     map[string][]string
	statements []string
}

// NewMySQL returns an empty server.
func NewMySQL() *MySQL {
	return &MySQL{databases: map[string]bool{}, passwords: map[string]string{}, grants: map[string][]string{}}
}

// Statements returns all that the server was sent, oldest first.
func (m *MySQL) Statements() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.statements)
}

// Serve talks to one client and closes the connection.
func (m *MySQL) Serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	login, next := exchange(conn, 0, greeting)
	if len(login) <= loginHeader {
		return
	}
	user, proof, _ := strings.Cut(login[loginHeader:], "\x00")
	if !m.admits(user, proof) {
		exchange(conn, next, accessDenied)
		return
	}
	for answer := []string{okPacket}; ; {
		var command string
		command, next = exchange(conn, next, answer...)
		switch {
		case command == "" || command[0] == commandQuit:
			return
		case command[0] == commandQuery:
			answer = m.execute(user, command[1:])
		default:
			answer = []string{okPacket}
		}
	}
}

// exchange sends packets and reads the client's next, which is empty if the connection has ended.
func exchange(conn net.Conn, sequence byte, packets ...string) (received string, next byte) {
	var out bytes.Buffer
	for i, packet := range packets {
		out.Write([]byte{byte(len(packet)), byte(len(packet) >> 8), byte(len(packet) >> 16), sequence + byte(i)})
		out.WriteString(packet)
	}
	var header [4]byte
	if _, err := out.WriteTo(conn); err != nil {
		return "", 0
	}
	if _, err := io.ReadFull(conn, header[:]); err != nil {
		return "", 0
	}
	if _, err := io.CopyN(&out, conn, int64(header[0])|int64(header[1])<<8|int64(header[2])<<16); err != nil {
		return "", 0
	}
	return out.String(), header[3] + 1
}

func (m *MySQL) admits(user, proof string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	password, known := m.passwords[user]
	once := sha1.Sum([]byte(password))
	twice := sha1.Sum(once[:])
	expected := sha1.Sum(append([]byte(scramble), twice[:]...))
	subtle.XORBytes(expected[:], expected[:], once[:])
	return !known || strings.HasPrefix(proof, "\x14"+string(expected[:]))
}

func (m *MySQL) execute(user, statement string) []string {
	const literal = `'((?:[^'\\]|\\.)*)'`
	match := func(pattern string) []string {
		return regexp.MustCompile(`(?s)^` + pattern).FindStringSubmatch(statement)
	}
	unquote := func(text string) string { return regexp.MustCompile(`\\(.)`).ReplaceAllString(text, "$1") }

	m.mu.Lock()
	defer m.mu.Unlock()
	m.statements = append(m.statements, statement)
	if found := match("CREATE DATABASE (?:IF NOT EXISTS )?`(.*)`"); found != nil {
		m.databases[strings.ReplaceAll(found[1], "``", "`")] = true
	} else if found := match(`(?:CREATE|ALTER) USER (?:IF NOT EXISTS )?` + literal +
		`@\S+ IDENTIFIED BY ` + literal); found != nil {
		m.passwords[unquote(found[1])] = unquote(found[2])
	} else if found := match(`GRANT .* TO ` + literal); found != nil {
		m.grants[unquote(found[1])] = append(m.grants[unquote(found[1])], statement)
	}
	switch statement {
	case "SHOW DATABASES":
		return resultSet(slices.Sorted(maps.Keys(m.databases)))
	case "SHOW GRANTS":
		return resultSet(m.grants[user])
	}
	return []string{okPacket}
}

func resultSet(rows []string) []string {
	packets := []string{"\x01", textColumn, eofPacket}
	for _, row := range rows {
		packets = append(packets, string([]byte{0xfc, byte(len(row)), byte(len(row) >> 8)})+row)
	}
	return append(packets, eofPacket)
}
