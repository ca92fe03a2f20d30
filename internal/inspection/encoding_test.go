package inspection

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAReadingSurvivesTheRoundTrip(t *testing.T) {
	want := soundHost().Reading
	NewWithT(t).Expect(Decode(want.Encode())).To(Equal(want))
}

func TestALongReadingIsCutAndSaysSo(t *testing.T) {
	for name, c := range map[string]struct{ paths, length int }{"many paths": {maxItems + 7, 1}, "long paths": {2000, 600}} {
		t.Run(name, func(t *testing.T) {
			g, h := NewWithT(t), soundHost()
			for i := range c.paths {
				h.Drift = append(h.Drift, Drift{fmt.Sprint("/", i, strings.Repeat("x", c.length)), []Difference{Missing}})
			}
			got, err := Decode(h.Encode())
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(len(got.Drift)).To(BeNumerically(">=", 1000))
			g.Expect(got.Cut).To(Equal([]Cut{{"drift", c.paths - len(got.Drift)}}))
			g.Expect(got.Units).To(Equal(h.Units))
		})
	}
}

// fill puts a text into every string of a value, so that a field which is added later is tried too.
func fill(v reflect.Value, text string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text)
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), text)
		}
	}
}

func TestEveryTextIsCleanedAtBothEnds(t *testing.T) {
	g := NewWithT(t)
	var r Reading
	fill(reflect.ValueOf(&r).Elem(), "\x1b[2Ja\nb password=hunter2 "+strings.Repeat("x", 2*maxText))
	raw, err := json.Marshal(r)
	g.Expect(err).NotTo(HaveOccurred())
	decoded, err := Decode(raw)
	g.Expect(err).NotTo(HaveOccurred())
	again, err := json.Marshal(decoded)
	g.Expect(err).NotTo(HaveOccurred())
	for _, cleaned := range [][]byte{r.Encode(), again} {
		g.Expect(string(cleaned)).To(ContainSubstring("a b password=[withheld]"))
		g.Expect(string(cleaned)).NotTo(MatchRegexp(`hunter2|\\u001b|\\n|x{%d}`, maxText))
	}
}

func TestDecodeRefusesWhatIsNoReading(t *testing.T) {
	for data, want := range map[string]string{
		"": "nothing", "hunter2": "not a reading", `{"drift":"hunter2"}`: "not a reading", strings.Repeat(" ", MaxSize) + "{}": "the limit",
	} {
		_, err := Decode([]byte(data))
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("hunter2")))))
	}
}
