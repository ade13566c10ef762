package notify

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEveryServiceGetsTheWholeAlert(t *testing.T) {
	for _, channelType := range httpTypes {
		got := service(t, channelType)(t, failures(1))
		wantIn(t, got.body, "load_0 failed", "sales", "live", "4711", "02:00:00", "Load orders", "disk full", "It ran for 4m.",
			"https://etl.example.com/runs?a=1&", "makespan profile 4711")
		bearer := map[string]string{"webhook": "Bearer " + token}[channelType]
		if got.uri != secretPath || got.header.Get("Content-Type") != "application/json" || got.header.Get("Authorization") != bearer {
			t.Errorf("%s requested %s with %v", channelType, got.uri, got.header)
		}
		wantOutcome(t, channelAt(t, channelType, serve(t, nil)).Send(t.Context(), Message{}), "bad message")
	}
}

type event struct {
	RoutingKey string `json:"routing_key"`
	Action     string `json:"event_action"`
	Key        string `json:"dedup_key"`
	Payload    *struct{ Summary, Source, Severity string }
}

func TestPagerDutyResolvesWhatItTriggered(t *testing.T) {
	send := service(t, "pagerduty")
	for _, incident := range []string{"prod/nightly", strings.Repeat("long", 64)} {
		var trigger, resolve event
		message := failures(3)
		message.Incident, message.Alerts[2].Severity = incident, "critical"
		send(t, message).decode(t, &trigger)
		message.Alerts[0].Resolved = true
		send(t, message).decode(t, &resolve)
		if trigger.Action != "trigger" || trigger.Payload.Severity != "critical" || trigger.Payload.Summary != "3 alerts: 3 failed" {
			t.Errorf("triggered %+v with %+v", trigger, trigger.Payload)
		}
		if resolve != (event{RoutingKey: routingKey, Action: "resolve", Key: trigger.Key}) || (trigger.Key == incident) != (len(incident) <= 255) {
			t.Errorf("triggered %s and resolved %+v", trigger.Key, resolve)
		}
	}
}

func TestWebhookCarriesEveryAlert(t *testing.T) {
	message := failures(1000)
	message.Alerts[0].Error = strings.Repeat("a line\n", 1000)
	var got webhookBody
	service(t, "webhook")(t, message).decode(t, &got)
	if diff := cmp.Diff(webhookBody{"1,000 alerts: 1,000 failed", message.Alerts}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWebhookCleansACopy(t *testing.T) {
	message := Message{Alerts: []Alert{{Title: "a\u202eb", Details: []string{"c\x1bd"}, Link: "file:///report"}}}
	var got webhookBody
	service(t, "webhook")(t, message).decode(t, &got)
	if diff := cmp.Diff(webhookBody{"ab", []Alert{{Title: "ab", Details: []string{"cd"}}}}, got); diff != "" {
		t.Error(diff)
	}
	wantIn(t, message.Alerts[0].Details[0], "\x1b")
}
