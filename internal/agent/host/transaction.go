package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcremediation.io/operator/internal/agent"
)

const (
	// cancelTime is how long a transaction has to end once it is cancelled.
	cancelTime   = 30 * time.Second
	cancelPeriod = time.Second
)

// transaction is what tells one transaction of rpm-ostree from another. It is zero if there is none.
type transaction struct{ id, title string }

// String gives only the command's name. Its arguments can be secrets, as those of kargs are.
func (t transaction) String() string {
	name, _, _ := strings.Cut(t.title, " ")
	return strconv.Quote(name)
}

// ClearOSTransaction watches the transaction that is in progress, and cancels it if it makes no progress.
func (h *Host) ClearOSTransaction(ctx context.Context, r agent.Request) agent.Result {
	unlock, err := h.lock(ctx)
	if err != nil {
		return Failure(err)
	}
	defer unlock()

	stuck, err := h.stuckTransaction(ctx, r)
	if err != nil {
		return Failure(refusal(err))
	}
	if stuck == (transaction{}) {
		return agent.Result{Outcome: agent.NothingToDo, Message: "no transaction is in progress any more"}
	}
	if err := h.cancel(ctx, stuck); err != nil {
		return Failure(err)
	}
	return agent.Result{Outcome: agent.Done, Message: fmt.Sprintf("cancelled the transaction %s, which made no progress for %s", stuck, r.EffectiveWatch())}
}

// stuckTransaction returns the transaction that may be cancelled, if there is any at all.
func (h *Host) stuckTransaction(ctx context.Context, r agent.Request) (transaction, error) {
	if err := h.checkLeadsToPlan(r); err != nil {
		return transaction{}, err
	}
	first, err := h.transaction(ctx)
	if err != nil || first == (transaction{}) {
		return first, err
	}
	// Our own questions cost rpm-ostreed work too, so none is asked between the two looks at that.
	progress, err := h.watchWork(ctx, r.EffectiveWatch())
	if err != nil {
		return first, err
	}
	switch last, err := h.transaction(ctx); {
	case err != nil || last == (transaction{}):
		return last, err
	case last != first:
		return last, fmt.Errorf("the transaction %s has moved on, or given way to another, so nothing was cancelled", first)
	case progress != "":
		return last, fmt.Errorf("the transaction %s makes progress, so it was not cancelled: in %s rpm-ostreed %s", last, r.EffectiveWatch(), progress)
	}
	return first, h.checkLeadsToPlan(r)
}

// checkLeadsToPlan refuses a host on which the daemon, once it is free, would start an update that the plan does not state.
func (h *Host) checkLeadsToPlan(r agent.Request) error {
	if err := h.checkPlanned(r); err != nil || r.Config == "" {
		return err
	}
	f, err := h.forcefile(r.StepID)
	if err != nil {
		return err
	}
	_, present, err := f.author()
	if present {
		return errors.New(forcefilePath + " is there, so the daemon would drain and reboot the node, which the plan does not state")
	}
	return err
}

func (h *Host) transaction(ctx context.Context) (transaction, error) {
	status, err := h.osStatus(ctx)
	if err != nil || len(status.Transaction) == 0 {
		return transaction{}, err
	}
	// Only the text has the title, which says what was asked for.
	printed, err := h.run(ctx, statusAsText)
	found := transaction{id: strings.Join(status.Transaction, " "), title: status.Transaction[0]}
	lines := strings.Split(printed, "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Transaction: ") }); i >= 0 {
		found.title = strings.TrimPrefix(lines[i], "Transaction: ")
	}
	return found, err
}

func (h *Host) cancel(ctx context.Context, stuck transaction) error {
	const advice = "Run systemctl restart rpm-ostreed on the node"
	if _, err := h.run(ctx, cancelTransaction); err != nil {
		return fmt.Errorf("%w. %s", err, advice)
	}
	for deadline := time.Now().Add(cancelTime); time.Now().Before(deadline); {
		if now, err := h.transaction(ctx); err != nil || now != stuck {
			return err
		}
		if err := wait(ctx, cancelPeriod); err != nil {
			return fmt.Errorf("the transaction was cancelled, and was not seen to end: %w", err)
		}
	}
	return fmt.Errorf("the transaction was cancelled, and has not ended. %s", advice)
}
