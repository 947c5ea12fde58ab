package format

import (
	"strings"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// fleetHeader has the columns that only the runs of a fleet have.
var fleetHeader = []string{"partner", "hardware"}

const partnerSeparator = " + "

func fleetCells(r *results.RunRecord, hardware map[string]string) []string {
	return []string{escapeFormula(strings.Join(r.Partners, partnerSeparator)), escapeFormula(hardware[r.NodeNames()])}
}

// withFleetCells completes a run that has its node from the fleet's columns.
func (s *sheet) withFleetCells(run results.RunRecord, r row) results.RunRecord {
	node := s.cell(r, "node")
	if node == "" {
		return run
	}
	if run.Reason == results.ReasonNodeLeftOut {
		return results.LeftOutRecord(node)
	}
	if hardware := s.cell(r, "hardware"); hardware != "" {
		// The column alone says which nodes are alike.
		run.Nodes[0].InstanceType = hardware
		run.Nodes[0].Machine = v1alpha1.Machine{}
	}
	if _, isPinned := s.columns["partner"]; isPinned {
		run.Node = node
	}
	if partners := s.cell(r, "partner"); partners != "" {
		run.Partners = strings.Split(partners, partnerSeparator)
	}
	return run
}
