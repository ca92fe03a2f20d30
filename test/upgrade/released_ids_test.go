package upgrade_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
)

// This file is how the released code derived IDs from a repair's UID. It must not follow the present code:
// a change there has to meet IDs that were made the old way.

type releasedPlan struct {
	Description string         `json:"description"`
	Disruptive  bool           `json:"disruptive"`
	Steps       []releasedStep `json:"steps"`
	FollowUps   []releasedStep `json:"followUps,omitempty"`
}

type releasedStep struct {
	Action          string            `json:"action"`
	Node            string            `json:"node,omitempty"`
	BootID          string            `json:"bootID,omitempty"`
	Config          string            `json:"config,omitempty"`
	AbandonedConfig string            `json:"abandonedConfig,omitempty"`
	Labels          map[string]string `json:"labels,omitempty"`
	Pools           []string          `json:"pools,omitempty"`
	Changes         []string          `json:"changes,omitempty"`
}

func releasedPlanID(r *rig.Rig, repair *v1alpha1.MCRepair) string {
	var plan releasedPlan
	text, err := json.Marshal(repair.Status.Plan)
	r.Must(err)
	r.Must(json.Unmarshal(text, &plan))
	text, err = json.Marshal(plan)
	r.Must(err)
	return "p" + releasedDigest(fmt.Sprint(repair.UID, repair.Status.PlanRevision, repair.Status.Finding.Cause, string(text)))
}

// releasedStepPrefix starts the ID of each of a repair's steps, which names its pod, its backup and its mark.
func releasedStepPrefix(uid types.UID) string { return releasedDigest(string(uid)) + "-" }

func releasedDigest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:10] }
