package v1alpha1

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// The schema cannot restrict a field to "a number or a string" or "a number or
// an object", so these types decode whatever the API server accepted: one odd
// object must not make a whole list unreadable.

// Text is a value that may be written as a string, a number or a boolean.
// +kubebuilder:validation:Type=""
// +kubebuilder:pruning:PreserveUnknownFields
type Text string

// UnmarshalJSON keeps a value that is not a string as it was spelled.
func (t *Text) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, (*string)(t))
	}
	if string(data) != "null" {
		*t = Text(data)
	}
	return nil
}

// Duration is a length of time such as 90s, 10m or 1h30m.
// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,3}$`
type Duration string

// Or returns the length of time, or fallback if none is set.
func (d Duration) Or(fallback time.Duration) time.Duration {
	parsed, err := time.ParseDuration(string(d))
	if err != nil {
		return fallback
	}
	return parsed
}

// Repetitions is a number of blocks, or a range and the precision at which to stop.
// +kubebuilder:validation:Type=""
// +kubebuilder:pruning:PreserveUnknownFields
type Repetitions struct {
	// Min is the number of blocks that always run. The default is 5, or 3 under a gate if no precision is set.
	// +optional
	Min int32 `json:"min,omitempty"`
	// Max is the number of blocks at which to stop, whatever the precision. The default is 20.
	// +optional
	Max int32 `json:"max,omitempty"`
	// Precision is the half-width of the confidence intervals at which to stop. The default is 2%,
	// which is not waited for once a change is clear or a gate is decided.
	// +optional
	Precision string `json:"precision,omitempty"`

	// Unreadable is the JSON of a value that is neither form.
	Unreadable string `json:"-"`
}

// repetitionFields is Repetitions without its JSON methods.
type repetitionFields Repetitions

// UnmarshalJSON reads either form. Anything else is kept for Err to report.
func (r *Repetitions) UnmarshalJSON(data []byte) error {
	*r = Repetitions{}
	if err := json.Unmarshal(data, &r.Min); err == nil && r.Min > 0 {
		r.Max = r.Min
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode((*repetitionFields)(r)); err != nil {
		*r = Repetitions{Unreadable: string(data)}
	}
	return nil
}

// MarshalJSON writes a fixed count as a number.
func (r Repetitions) MarshalJSON() ([]byte, error) {
	switch {
	case r.Unreadable != "":
		return []byte(r.Unreadable), nil
	case r.Min > 0 && r.Min == r.Max && r.Precision == "":
		return json.Marshal(r.Min)
	}
	return json.Marshal(repetitionFields(r))
}

// Err reports a value that was neither form.
func (r Repetitions) Err() error {
	if _, err := strconv.Atoi(strings.Trim(r.Unreadable, `"`)); err == nil && strings.HasPrefix(r.Unreadable, `"`) {
		return fmt.Errorf("%s is text, and must be a number: remove the quotes", r.Unreadable)
	}
	if r.Unreadable != "" {
		return fmt.Errorf("%s is neither a positive number nor {min, max, precision}", r.Unreadable)
	}
	return nil
}
