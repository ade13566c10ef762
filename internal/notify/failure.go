package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"makespan/internal/secret"
	"makespan/internal/source/rest"
)

func nothingToSend() error { return &Refusal{Reason: "the message holds no alerts"} }

// secrets are what a channel keeps out of its errors, longest first.
type secrets []string

var secretPart = regexp.MustCompile(`[A-Za-z0-9]{6,}`)

// secretsOf includes each secret's runs of letters and digits, which survive whatever escaping a server echoes it in.
func secretsOf(texts ...string) secrets {
	var all secrets
	for _, text := range texts {
		all = append(append(all, text, oneLine(text)), secretPart.FindAllString(text, -1)...)
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(all)
}

// quote makes a server's words fit for an error. Masking comes before the cut, which could split a secret.
func (s secrets) quote(words string) string {
	return cut(secret.Mask(secret.Hide(errors.New(oneLine(words)), s...).Error()), 300)
}

// unreached explains a request that got no answer. It does not wrap err, whose text may hold a secret.
func (s secrets) unreached(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case rest.IsCertificateError(err):
		return fmt.Errorf("%s; if the certificate is your own, name its file in ca_cert", s.quote(err.Error()))
	}
	return errors.New(s.quote(err.Error()))
}

func within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the server did not answer within the timeout of %s", timeout))
}
