package database

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"
	"github.com/shopspring/decimal"

	"daybreak/api/types"
)

// outScale is the number of decimal places that a number coming out of a procedure keeps.
const outScale = 12

// sqlserverLink leaves stopping to the driver, which sends an attention when the context ends and waits for the answer.
type sqlserverLink struct {
	*pinned
}

// serverMessages passes on PRINT, notices and row counts, which the driver gives to a logger only.
type serverMessages Host

func (host serverMessages) Log(_ context.Context, kind msdsn.Log, message string) {
	if kind == msdsn.LogRows {
		host.Event(message)
	} else {
		host.Print(message)
	}
}

func openSQLServer(ctx context.Context, connection *types.Connection, host Host, standIn func(string) driver.Connector) (link, error) {
	address, err := serverURL(connection)
	if err != nil {
		return nil, err
	}
	options := address.Query()
	if name := strings.Trim(address.Path, "/"); name != "" && !options.Has("database") { // otherwise the path is an instance
		options.Set("database", name)
		address.Path = ""
	}
	options.Set("log", strconv.Itoa(int(msdsn.LogMessages|msdsn.LogRows)))
	address.RawQuery = options.Encode()
	own := new(mssql.Driver)
	own.SetContextLogger(serverMessages(host))
	connector, err := own.OpenConnector(address.String())
	if err != nil {
		return nil, err
	}
	if standIn != nil {
		connector = standIn(address.String())
	}
	conn, err := pin(ctx, connector)
	if err != nil {
		return nil, err
	}
	// Without this a batch carries on after most errors.
	if _, err := conn.exec(ctx, "SET XACT_ABORT ON"); err != nil {
		conn.close()
		return nil, err
	}
	return sqlserverLink{conn}, nil
}

func (l sqlserverLink) run(ctx context.Context, statement Statement) (Reply, error) {
	return l.send(ctx, statement, Value.plain)
}

func sqlserverType(value Value) string {
	switch {
	case value.Type == types.ParameterTypeNumber:
		return fmt.Sprintf("decimal(38,%d)", value.scale())
	case value.is(types.ParameterTypeDate) && !value.hasTime():
		return "date"
	case value.Type == types.ParameterTypeDate:
		return "datetime2"
	}
	return "nvarchar(max)"
}

// call passes variables and selects them afterwards. The driver's own output parameters go by name, and are cut to
// the length of the value that went in.
func (l sqlserverLink) call(ctx context.Context, procedure string, arguments []Argument) ([]Cell, error) {
	var text strings.Builder
	places, binds := make([]string, len(arguments)), make([]any, len(arguments))
	results := []string{"@status"}
	text.WriteString("DECLARE @status int")
	for i, argument := range arguments {
		name, kind := "@v"+strconv.Itoa(i+1), sqlserverType(argument.Value)
		places[i], binds[i] = name, argument.plain()
		if argument.Returns() {
			places[i], results = name+" OUTPUT", append(results, name)
			switch argument.Type {
			case types.ParameterTypeNumber:
				kind = fmt.Sprintf("decimal(38,%d)", max(outScale, argument.scale()))
			case types.ParameterTypeDate:
				kind = "datetime2"
			default:
			}
		}
		fmt.Fprintf(&text, ", %s %s = @p%d", name, kind, i+1)
	}
	fmt.Fprintf(&text, "; EXEC @status = %s %s; PRINT CONCAT('return status ', @status); SELECT %s",
		procedure, strings.Join(places, ", "), strings.Join(results, ", "))
	reply, err := l.query(ctx, nil, 0, text.String(), binds...)
	if err != nil {
		return nil, err
	}
	cells, column := cellsOf(arguments), 1
	for i, argument := range arguments {
		if argument.Returns() && column < len(reply.Row) {
			cells[i], column = reply.Row[column], column+1
			if number, ok := cells[i].Value.(decimal.Decimal); ok {
				cells[i] = numberCell(number.String()) // without the variable's trailing zeros
			}
		}
	}
	return cells, nil
}
