package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	mssql "github.com/microsoft/go-mssqldb"
	"github.com/sijms/go-ora/v2/network"
	"modernc.org/sqlite"

	"daybreak/api/types"
)

// Fate is what is known of a call that did not succeed.
type Fate int

// The fates of a call.
const (
	Rejected    Fate = iota // the server answered with an error, or the logon is wrong
	Unreached               // no connection could be opened, for a reason that may pass
	Interrupted             // the context ended, and the server has ended the call
	Broken                  // the connection broke during the call, so its outcome is unknown
)

// Error is a failure to connect or of a call.
type Error struct {
	Fate  Fate
	Code  string // the database's own, such as ORA-00001 or 23505
	Class types.FailureClass
	Text  string
}

func (e *Error) Error() string { return e.Text }

// The codes of each class. A server that is starting or going down counts as restarted.
var classes = map[types.ConnectionType]map[types.FailureClass]string{
	types.ConnectionTypeOracle: {
		types.FailureClassDuplicate: "ORA-00001 ORA-01452 ORA-30926",
		types.FailureClassRestarted: "ORA-00028 ORA-01012 ORA-01033 ORA-01034 ORA-01089 ORA-01090 ORA-01092 ORA-03113 ORA-03114 ORA-03135 ORA-12528",
		types.FailureClassConnect:   "ORA-00018 ORA-00020 ORA-12170 ORA-12505 ORA-12514 ORA-12516 ORA-12518 ORA-12519 ORA-12520 ORA-12537 ORA-12541",
		types.FailureClassSpace:     "ORA-00257 ORA-01536 ORA-01652 ORA-01653 ORA-01654 ORA-01658 ORA-01683 ORA-01688 ORA-01691 ORA-30036",
		types.FailureClassDeadlock:  "ORA-00060 ORA-04020",
		types.FailureClassTimeout:   "ORA-00054 ORA-02049 ORA-04021 ORA-30006",
	},
	types.ConnectionTypePostgres: {
		types.FailureClassDuplicate: "23505",
		types.FailureClassRestarted: "57P01 57P02 57P03",
		types.FailureClassConnect:   "08000 08001 08003 08006 53300",
		types.FailureClassSpace:     "53100",
		types.FailureClassDeadlock:  "40P01",
		types.FailureClassTimeout:   "55P03 57014",
	},
	types.ConnectionTypeMysql: {
		types.FailureClassDuplicate: "1022 1062 1586",
		types.FailureClassRestarted: "1053 1927",
		types.FailureClassConnect:   "1040 1203 1226",
		types.FailureClassSpace:     "1021 1114",
		types.FailureClassDeadlock:  "1213",
		types.FailureClassTimeout:   "1205 1969 3024",
	},
	types.ConnectionTypeSqlserver: {
		types.FailureClassDuplicate: "2601 2627",
		types.FailureClassRestarted: "596 6005 40197",
		types.FailureClassConnect:   "233 40501 40613",
		types.FailureClassSpace:     "1101 1105 9002",
		types.FailureClassDeadlock:  "1205",
		types.FailureClassTimeout:   "1222",
	},
	types.ConnectionTypeSqlite: {
		types.FailureClassDuplicate: "1555 2067",
		types.FailureClassSpace:     "13",
		types.FailureClassTimeout:   "5",
	},
}

func classOf(dialect types.ConnectionType, code string) types.FailureClass {
	for class, codes := range classes[dialect] {
		if code != "" && strings.Contains(" "+codes+" ", " "+code+" ") {
			return class
		}
	}
	return ""
}

var oracleCode = regexp.MustCompile(`ORA-\d{5}`)

// FindOracleError gives the first Oracle error in a tool's output, or nil.
func FindOracleError(output string) *Error {
	at := oracleCode.FindStringIndex(output)
	if at == nil {
		return nil
	}
	code := output[at[0]:at[1]]
	line, _, _ := strings.Cut(output[at[0]:], "\n")
	return &Error{Code: code, Class: classOf(types.ConnectionTypeOracle, code), Text: strings.TrimSpace(line)}
}

// diagnose takes the code and the text out of any driver's error.
func diagnose(dialect types.ConnectionType, err error) *Error {
	failure := &Error{Text: err.Error()}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		failure.Code, failure.Text = e.Code, strings.TrimSpace(e.Message+"\n"+e.Detail)
		if e.Hint != "" {
			failure.Text += "\n" + e.Hint
		}
	} else if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		failure.Code, failure.Text = strconv.Itoa(int(e.Number)), e.Message
	} else if e, ok := errors.AsType[*network.OracleError](err); ok {
		failure.Code = fmt.Sprintf("ORA-%05d", e.ErrCode)
	} else if e, ok := errors.AsType[mssql.Error](err); ok {
		if len(e.All) > 0 { // later ones only report its consequences
			e = e.All[0]
		}
		failure.Code, failure.Text = strconv.Itoa(int(e.Number)), e.Message
	} else if e, ok := errors.AsType[*sqlite.Error](err); ok {
		failure.Code = strconv.Itoa(e.Code())
	}
	failure.Text = strings.Join(strings.Fields(failure.Text), " ")
	failure.Class = classOf(dialect, failure.Code)
	return failure
}

// IsOutage tells whether the class says that the server could not be reached or went away.
func (e *Error) IsOutage() bool {
	return e.Class == types.FailureClassConnect || e.Class == types.FailureClassRestarted
}

// diagnoseLogon explains a failure to connect. Only the network and a server that is busy, starting or stopping
// count as passing: trying a wrong password again would lock the account.
func diagnoseLogon(ctx context.Context, dialect types.ConnectionType, err error) *Error {
	failure := diagnose(dialect, err)
	switch {
	case ctx.Err() != nil:
		failure.Fate = Interrupted
	case failure.IsOutage():
		failure.Fate = Unreached
	case failure.Code == "" && isNetwork(err):
		failure.Fate, failure.Class = Unreached, types.FailureClassConnect
	}
	return failure
}

func isNetwork(err error) bool {
	_, operation := errors.AsType[*net.OpError](err)
	_, lookup := errors.AsType[*net.DNSError](err)
	for _, cause := range []error{io.EOF, io.ErrUnexpectedEOF, context.DeadlineExceeded, driver.ErrBadConn, mysql.ErrInvalidConn} {
		if errors.Is(err, cause) {
			return true
		}
	}
	return operation || lookup
}
