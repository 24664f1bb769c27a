package service

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/kardianos/service"
	"golang.org/x/sys/windows"
)

const (
	logFile = "service.log"
	maxLog  = 10 << 20 // past this, the next start begins a new log and keeps the old one
)

func complete(config *service.Config, password string) error {
	config.Option = service.KeyValue{"Password": password, service.OnFailure: service.OnFailureRestart, service.OnFailureDelayDuration: "2s"}
	return nil
}

func definition(config *service.Config) string {
	return fmt.Sprintf("Name:    %s\nAccount: %s\nCommand: %s\n", config.Name, config.UserName,
		windows.ComposeCommandLine(slices.Concat([]string{config.Executable}, config.Arguments)))
}

// Run runs a service's verb, and tells whether it ended well. A verb that ends by itself is not reported as stopped,
// so the service manager takes the end of the process for a failure and starts it again.
func Run(ctx context.Context, name, data string, verb Verb) bool {
	path := filepath.Join(data, logFile)
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		_ = os.Rename(path, path+".old") // or it goes on growing
	}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return false // the manager records that in the event log
	}
	defer log.Close()
	_ = debug.SetCrashOutput(log, debug.CrashOptions{})

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ended, outcome := make(chan struct{}), make(chan bool, 2)
	managed, err := service.New(hooks{
		start: func() {
			well := verb.withEnvironment(ctx, data, log)
			if ctx.Err() == nil {
				outcome <- well
			}
			close(ended)
		},
		stop: func() {
			stop()
			<-ended
		},
	}, &service.Config{Name: name})
	go func() {
		if err == nil {
			err = managed.Run()
		}
		if err != nil {
			fmt.Fprintln(log, "daybreak:", err)
		}
		outcome <- err == nil
	}()
	return <-outcome
}

type hooks struct{ start, stop func() }

func (h hooks) Start(service.Service) error {
	go h.start()
	return nil
}

func (h hooks) Stop(service.Service) error {
	h.stop()
	return nil
}
