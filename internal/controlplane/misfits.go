package controlplane

import "slices"

// misfit is a master that departs from the named failure domain which the operator gives it.
type misfit struct {
	master
	// domain is the one that it is given, and located the one that it is in, if any.
	domain, located string
	fields          []string
}

// moved reports whether the master is in a domain that the set does not list, or that has no room for it.
func (m misfit) moved() bool { return m.located != "" && m.located != m.domain }

// Unexamined says, as a clause, what could not be compared. It is empty if all could.
func (c *Comparison) Unexamined() string {
	switch undefined := c.named.undefined(); {
	case undefined == "":
		return ""
	case c.named.infra == nil:
		return "the Infrastructure object could not be read, so the masters were not compared with their failure domains"
	default:
		return "the Infrastructure object does not define " + undefined + ", so the masters were not compared with their failure domains"
	}
}

// assignment returns the named domain that each original is given, by its name. It is empty if that is not known.
func (c *Comparison) assignment() map[string]string {
	if len(c.named.names) == 0 || len(c.originals) == 0 || c.Unexamined() != "" {
		return nil
	}
	located, byMaster := make([]string, len(c.originals)), map[string]string{}
	for i, m := range c.originals {
		located[i] = c.named.locate(m.spec)
	}
	for i, domain := range assignDomains(c.named.names, located, replicas(c.set)) {
		byMaster[c.originals[i].Name] = domain
	}
	return byMaster
}

func (c *Comparison) misfits() (found []misfit) {
	assigned := c.assignment()
	for _, m := range c.originals {
		if fields := c.departures(m, assigned[m.Name]); len(fields) > 0 {
			found = append(found, misfit{master: m, domain: assigned[m.Name], located: c.named.locate(m.spec), fields: fields})
		}
	}
	return found
}

// departures returns the fields that a named domain decides, and in which a Machine differs from it.
func (c *Comparison) departures(m master, domain string) []string {
	if domain == "" {
		return nil
	}
	return slices.DeleteFunc(c.named.wanted[domain].differing(m.spec.Fields), func(field string) bool { return !c.decidedByDomain(field) })
}
