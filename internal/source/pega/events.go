package pega

import "bytes"

// Compose is the PEGA0078 entries of one shape.
type Compose struct {
	Flow     string `json:"flow"`
	Shape    string `json:"shape"`
	Entries  int    `json:"entries"`
	MostRows int64  `json:"most_rows"`
}

// Failure is the PEGA0072 entries of one run. Flow may be empty.
type Failure struct {
	Flow    string `json:"flow"`
	Run     string `json:"run"`
	Entries int    `json:"entries"`
}

func (l *Log) addCompose(e entry) bool {
	match := tooManyRows.FindSubmatch(e.message)
	if match == nil {
		return l.misworded()
	}
	flow, shape := l.name(match[3]), l.name(match[1])
	if !l.chooses(flow) {
		return false
	}
	c := l.composes.at([2]string{flow, shape}, &l.faults)
	*c = Compose{flow, shape, c.Entries + 1, max(c.MostRows, digits(match[2]))}
	return true
}

func (l *Log) addFailure(e entry) bool {
	sentence, _, _ := bytes.Cut(e.message, []byte("metrics:"))
	run, flow := l.name(captured(runNamed, sentence)), l.name(captured(flowNamed, sentence))
	if run == "" {
		return l.misworded()
	}
	if !l.chooses(flow) {
		return false
	}
	f := l.failures.at([2]string{flow, run}, &l.faults)
	*f = Failure{flow, run, f.Entries + 1}
	return true
}
