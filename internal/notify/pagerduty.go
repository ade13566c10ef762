package notify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const (
	pagerDutyURL   = "https://events.pagerduty.com/v2/enqueue"
	routingKeySize = 32
	dedupKeySize   = 255
)

type pagerDuty struct {
	endpoint
	routingKey string
}

func newPagerDuty(s Settings) (Channel, error) {
	if len(s.RoutingKey) != routingKeySize {
		return nil, errors.New("routing_key: must be the 32-character key of an Events API v2 integration")
	}
	s.URL = cmp.Or(s.URL, pagerDutyURL)
	to, err := newEndpoint(s)
	if err != nil {
		return nil, err
	}
	return pagerDuty{to, s.RoutingKey}, nil
}

// Pause keeps to the 120 events a minute that a key is allowed.
func (pagerDuty) Pause() time.Duration { return 500 * time.Millisecond }

func (p pagerDuty) Send(ctx context.Context, message Message) error {
	if len(message.Alerts) == 0 {
		return nothingToSend()
	}
	event := object{"event_action": "resolve"}
	if !message.Alerts[0].Resolved {
		event = triggerEvent(message.Alerts)
	}
	event["routing_key"], event["dedup_key"] = p.routingKey, dedupKey(message)
	err := p.post(ctx, event, func(r reply) bool {
		var body struct{ Status string }
		return r.status == http.StatusAccepted && json.Unmarshal([]byte(r.body), &body) == nil && body.Status == "success"
	})
	// A bad key gets the same status as a bad event.
	if refusal, ok := errors.AsType[*Refusal](err); ok && strings.Contains(strings.ToLower(refusal.Reason), "invalid routing key") {
		refusal.OfChannel = true
	}
	return err
}

// dedupKey is never empty, or each retry would open another incident.
func dedupKey(message Message) string {
	key := cmp.Or(message.Incident, message.Alerts[0].Incident, fingerprint(message.Alerts))
	if len(key) > dedupKeySize || clean(key) != key {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
	}
	return key
}

func triggerEvent(alerts []Alert) object {
	summary := digestOf(alerts)
	worst := summary.kinds[0].worst()
	payload := object{
		"summary":  titleOf(alerts),
		"source":   cmp.Or(roomy.line(worst.Source, 255), "makespan"),
		"severity": Severities[worst.rank()],
		"class":    cut(worst.kind(), 255),
	}
	if !summary.first.IsZero() {
		payload["timestamp"] = summary.first.Format(time.RFC3339)
	}
	event := object{"event_action": "trigger", "client": "makespan", "payload": payload}
	passages := summary.passages(roomy)
	if len(alerts) == 1 {
		passages = inFull(alerts, roomy)
		if component := roomy.line(worst.Component, 255); component != "" {
			payload["component"] = component
		}
		if link := passages[0].link; link != "" {
			event["links"] = []object{{"href": link, "text": "Open"}}
		}
	}
	payload["custom_details"] = object{"details": plainText(passages)}
	return event
}
