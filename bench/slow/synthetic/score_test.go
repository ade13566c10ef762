package synthetic

import (
	"math/rand/v2"
	"testing"
)

// The bounds guard what is measured, with room for so small a sample.
func TestLearntRuleKeepsItsAccuracy(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var score Score
	for range 100 {
		score.Add(NewJob(random), Learnt)
	}
	caught, falseAlarms := score.Share(score.Caught), score.Share(score.FalseAlarms)
	if caught < 92.5 || falseAlarms > 0.6 || score.Share(score.Quiet) > 4.5 {
		t.Errorf("caught %.2f%% with %.3f%% false alarms: %+v", caught, falseAlarms, score)
	}
}
