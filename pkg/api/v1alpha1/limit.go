package v1alpha1

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// Limit bounds a metric. It needs min, max or failIfWorse.
type Limit struct {
	// Metric is the one to bound.
	Metric MetricSelector `json:"metric"`
	// Min is the lowest value allowed. It is a number in the base unit, or has a unit, as in 2Gbit/s.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Min *float64 `json:"min,omitempty"`
	// Max is the highest value allowed. It is a number in the base unit, or has a unit, as in 5ms.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Max *float64 `json:"max,omitempty"`
	// FailIfWorse is how much worse than the baseline's the metric may be, as in 5%.
	// +optional
	// +kubebuilder:validation:Pattern=`^[0-9]+(\.[0-9]+)? ?%$`
	FailIfWorse string `json:"failIfWorse,omitempty"`

	// MinText and MaxText hold a min and a max that are no plain numbers, such as 5ms. Min or Max is then nil.
	MinText Text `json:"-"`
	MaxText Text `json:"-"`
	// Unreadable says which field of the JSON is unknown.
	Unreadable string `json:"-"`
}

// limitJSON is a Limit as it is written.
type limitJSON struct {
	Metric      MetricSelector  `json:"metric"`
	Min         json.RawMessage `json:"min,omitempty"`
	Max         json.RawMessage `json:"max,omitempty"`
	FailIfWorse Text            `json:"failIfWorse,omitempty"`
}

// UnmarshalJSON reads a min and a max with or without a unit.
func (l *Limit) UnmarshalJSON(data []byte) error {
	var written limitJSON
	if err := json.Unmarshal(data, &written); err != nil {
		return err
	}
	*l = Limit{Metric: written.Metric, FailIfWorse: string(written.FailIfWorse)}
	l.Min, l.MinText = readBound(written.Min)
	l.Max, l.MaxText = readBound(written.Max)
	// A strict decoder does not look into a type that decodes itself.
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&limitJSON{}); err != nil {
		l.Unreadable = err.Error()
	}
	return nil
}

func readBound(data json.RawMessage) (*float64, Text) {
	if number, err := strconv.ParseFloat(string(data), 64); err == nil {
		return &number, ""
	}
	var text Text
	// It takes any JSON.
	_ = text.UnmarshalJSON(data)
	return nil, text
}

// MarshalJSON writes a min and a max as they were read.
func (l Limit) MarshalJSON() ([]byte, error) {
	written := limitJSON{Metric: l.Metric, FailIfWorse: Text(l.FailIfWorse)}
	var err error
	if written.Min, err = writeBound(l.Min, l.MinText); err != nil {
		return nil, err
	}
	if written.Max, err = writeBound(l.Max, l.MaxText); err != nil {
		return nil, err
	}
	return json.Marshal(written)
}

func writeBound(number *float64, text Text) (json.RawMessage, error) {
	switch {
	case number != nil:
		return json.Marshal(number)
	case text != "":
		return json.Marshal(text)
	}
	return nil, nil
}
