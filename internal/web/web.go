// Package web is the dashboard and its API. It only reads.
package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"runtime"
	"slices"
	"time"

	"makespan/internal/app"
	"makespan/internal/config"
	"makespan/internal/report"
)

// The limits of a request.
const (
	requestTime    = 30 * time.Second
	mostHeader     = 16 << 10
	mostWaiting    = 500
	workersPerCore = 2
)

// Dashboard serves a store.
type Dashboard struct {
	*app.Overview
	Access  config.Access
	Version string
	// Banner is said on every page.
	Banner string
	// Warn is told of faults that are not the reader's.
	Warn func(error)

	waiting, working chan struct{}
}

// Handler returns all that the dashboard answers.
func (d *Dashboard) Handler() http.Handler {
	d.waiting, d.working = make(chan struct{}, mostWaiting), make(chan struct{}, workersPerCore*runtime.GOMAXPROCS(0))
	mux := http.NewServeMux()
	for _, v := range d.views() {
		if v.page != "" {
			mux.Handle("GET "+v.page, d.serve(v, false))
		}
		if v.api != "" {
			mux.Handle("GET /api/"+v.api, d.serve(v, true))
		}
	}
	mux.Handle("GET /metrics", d.metrics())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		if _, _, err := d.Store.Identity(r.Context()); err != nil {
			http.Error(w, "the store cannot be read", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	notFound := view{title: "Not found", write: func(*request) error {
		return refusal{http.StatusNotFound, errors.New("there is no such page")}
	}}
	mux.Handle("GET /", d.serve(notFound, false))
	mux.Handle("GET /api/", d.serve(notFound, true))
	return guarded(d.Access, http.TimeoutHandler(mux, requestTime, "That took too long. The command line has no such limit."))
}

func (d *Dashboard) serve(v view, json bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A few requests are worked on at once, which bounds memory, and only so many wait.
		select {
		case d.waiting <- struct{}{}:
			defer func() { <-d.waiting }()
		default:
			http.Error(w, "The dashboard is busy.", http.StatusServiceUnavailable)
			return
		}
		select {
		case d.working <- struct{}{}:
			defer func() { <-d.working }()
		case <-r.Context().Done():
			return
		}
		var body bytes.Buffer
		site := &report.Site{Title: v.title, Menu: menu(v.menu), Banner: d.Banner}
		req := &request{r.Context(), r.URL.Query(), json, report.Options{Version: d.Version, Now: d.Now(), Zone: d.Zone, HTML: !json, Site: site}, &body}
		status := http.StatusOK
		if err := v.write(req); err != nil {
			body.Reset()
			status = d.explain(req, err)
		}
		w.Header().Set("Content-Type", contentType(v, json, status))
		w.WriteHeader(status)
		_, _ = body.WriteTo(w) // The reader has gone.
	})
}

func contentType(v view, json bool, status int) string {
	switch {
	case !json:
		return "text/html; charset=utf-8"
	case status == http.StatusOK && slices.Contains([]string{"runs", "jobs", "failures", "alerts"}, v.api):
		return "application/x-ndjson" // A list has a value on each line, as on the command line.
	}
	return "application/json"
}

// Listen checks that an address is safe to listen on, and does so. It returns the dashboard's URL.
func Listen(address string, access config.Access) (net.Listener, string, error) {
	if err := CheckAddress(address, access); err != nil {
		return nil, "", err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, "", err
	}
	if access.TLSCert == "" {
		return listener, "http://" + listener.Addr().String(), nil
	}
	certificate, err := tls.LoadX509KeyPair(access.TLSCert, access.TLSKey)
	if err != nil {
		return nil, "", errors.Join(fmt.Errorf("dashboard.tls_cert and tls_key: %w", err), listener.Close())
	}
	secured := tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
	return secured, "https://" + listener.Addr().String(), nil
}

// Serve answers until the context ends.
func (d *Dashboard) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: d.Handler(), MaxHeaderBytes: mostHeader, ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: requestTime, WriteTimeout: 2 * requestTime, IdleTimeout: 2 * time.Minute,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
