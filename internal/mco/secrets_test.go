package mco_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/mco"
)

func TestScrub(t *testing.T) {
	for text, want := range map[string]string{
		"Get https://hunter2@git.example/x refused":                      "Get https://[withheld]@git.example/x refused",
		`Get "http://me:h/u?n#t@er2@proxy:3128": EOF`:                    `Get "http://[withheld]@proxy:3128": EOF`,
		"proxy http://me:hun ter2@proxy.example failed":                  "proxy http://[withheld]@proxy.example failed",
		"cut short at https://me:hunt":                                   "cut short at https://[withheld]",
		"to me:hunter2@registry.example/os@sha256:1f : x":                "to [withheld]@registry.example/os@sha256:1f : x",
		"ostree-unverified-registry:hunter2@registry.example:5000/os:1":  "ostree-unverified-registry:[withheld]@registry.example:5000/os:1",
		"[HTTPS_PROXY=me:hunter2@10.0.0.1:3128]":                         "[HTTPS_PROXY=[withheld]@10.0.0.1:3128]",
		"https://s3.example/b?X-Amz-Signature=hunter2&b=c: 403":          "https://s3.example/b?X-Amz-Signature=[withheld]: 403",
		`[rd.iscsi.password="two words" nosmt]`:                          "[rd.iscsi.password=[withheld] nosmt]",
		`Get "https://a.example/?token=hunter2": x509: expired`:          `Get "https://a.example/?token=[withheld]": x509: expired`,
		`msg="sent token=hunter2" and failed`:                            `msg="sent token=[withheld]" and failed`,
		"Authorization: Bearer abc, Basic dXNlcjpwYXNz, password: abc12": "Authorization: Bearer [withheld], Basic [withheld], password: [withheld]",
		"skopeo --creds me:hunter2 as sha256~abcDEF":                     "skopeo --creds [withheld] as [withheld]",
	} {
		NewWithT(t).Expect(mco.Scrub(text)).To(Equal(want))
		NewWithT(t).Expect(mco.Scrub(want)).To(Equal(want))
	}
}

// A stored mark holds the digest of an error as it was read, and must still match it.
func TestScrubLeavesTextWithoutSecretsAlone(t *testing.T) {
	texts := []string{
		`content mismatch for file "/etc/systemd/system/getty@tty1.service.d/a.conf"`,
		`could not stat file "/etc/a@b.example/c": lstat /etc/a@b.example/c: no such file or directory`,
		`mode mismatch for file: "/etc/pki/tls.key"; expected: -rw-------/384/0600`,
		`content mismatch for file "/etc/passwd"`,
		"Failed to enable unit: Unit file wg-quick@wg0.service does not exist.",
		`expected target osImageURL "registry.example:5000/os:4.20@sha256:1f", have "pivot://registry.example/os@sha256:2e"`,
		"missing expected kernel arguments: [hugepagesz=1G console=ttyS0,115200n8 ip=[::1]]",
		"Requesting bearer token: invalid status code from registry 403 (Forbidden)",
		"unable to retrieve auth token: invalid username/password: unauthorized: ask admin@example.com",
		`Get "https://registry.example:8443/v2/auth?scope=repository%3Aos%3Apull": dial https://registry.example:443 as admin@example.com`,
		"rpm-ostree kargs --append-if-missing=ARGUMENT, topologyKey=zone",
	}
	for text := range reasons {
		texts = append(texts, text)
	}
	for text := range osFailures {
		texts = append(texts, text)
	}
	for _, text := range texts {
		NewWithT(t).Expect(mco.Scrub(text)).To(Equal(text))
	}
}

func TestExcerptKeepsNames(t *testing.T) {
	for _, text := range []string{
		`error when evicting pods/"db-0" -n "shop": admission webhook "vm.example.io" denied the request`,
		`error when waiting for pod "db-0" in namespace "shop" to terminate`,
		`secrets "pull-secret" not found`,
		`controllerconfig.machineconfiguration.openshift.io "machine-config-controller" not found`,
		`nodes "w0" is forbidden: User "system:node:w0" cannot patch resource "nodes"`,
		`Get "https://mirror:5000/v2/": dial tcp: lookup mirror: no such host`,
		`unit "a.service" expected enabled=true, but systemd reports "disabled"`,
		"You can cancel the current transaction with `rpm-ostree cancel`",
	} {
		NewWithT(t).Expect(mco.Excerpt(text)).To(Equal(text))
	}
}

func TestExcerpt(t *testing.T) {
	for text, want := range map[string]string{
		`failed: time="2026-01-01T00:00:00Z" level=warning msg="Get \"https://a.example/v2/?b=c\": bad key \"d\""`: `failed: Get "https://a.example/v2/?[withheld]": bad key [withheld]`,
		`Node w0 is reporting: "content mismatch for file \"/etc/x\""`:                                             `Node w0 is reporting: content mismatch for file "/etc/x"`,
		`missing expected kernel arguments: [a="b c" nosmt ip=[::1] "d=e f"]; possible root cause: x`:              "missing expected kernel arguments: [a=[withheld] nosmt ip=[withheld] d=[withheld]]; possible root cause: x",
		`rpm-ostree kargs --append=a="b c" --delete=nosmt: error: No karg 'nosmt' found`:                           "rpm-ostree kargs --append=a=[withheld] --delete=nosmt: error: No karg [withheld] found",
		`failed to execute rpm-ostree ["update" "--install" "usbguard"] : exit status 1`:                           "failed to execute rpm-ostree [update --install usbguard] : exit status 1",
		`key "abc" not found in line a=b`: "key [withheld] not found in line a=[withheld]",
	} {
		NewWithT(t).Expect(mco.Excerpt(text)).To(Equal(want))
		NewWithT(t).Expect(mco.Excerpt(want)).To(Equal(want))
	}
}

func TestLongErrorsKeepTheirCause(t *testing.T) {
	noise := strings.Repeat("Copying a layer, née blob. ", 30)
	for text, cause := range map[string]string{
		"failed to update OS: " + noise + "lookup a.example: no such host. " + noise: "lookup a.example: no such host",
		"failed to update OS: " + noise + "something new went wrong":                 "something new went wrong",
		"failed to update OS: manifest unknown. " + noise:                            "manifest unknown",
	} {
		for _, shown := range []string{mco.Excerpt(text), mco.Gist(text)} {
			NewWithT(t).Expect(shown).To(And(HavePrefix("failed to update OS"), ContainSubstring(cause)))
			NewWithT(t).Expect(utf8.RuneCountInString(shown)).To(BeNumerically("<=", 400))
		}
	}
}

// BenchmarkExcerpt takes text as long as an annotation can be, made to give the patterns the most work.
func BenchmarkExcerpt(b *testing.B) {
	for _, piece := range []string{"a@", "key=[withheld]@", `a="`, `msg="\"`, "http://a:b ", "'a' ", "/boot "} {
		text := strings.Repeat(piece, 256<<10/len(piece))
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				mco.Excerpt(text)
			}
		})
	}
}

func FuzzExcerpt(f *testing.F) {
	for text := range osFailures {
		f.Add(text)
	}
	f.Add(`a://b:c@d e="f g" msg="h \"i\"" kernel arguments: [j='k] --append=l`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, shown := range []string{mco.Excerpt(text), mco.Gist(text)} {
			if !utf8.ValidString(shown) || utf8.RuneCountInString(shown) > 400 {
				t.Errorf("%q is not fit to show", shown)
			}
		}
		const secret = "Zq9Xw7"
		if shown := mco.Excerpt(text + " https://me:" + secret + "@a.example/"); !strings.Contains(text, secret[:3]) && strings.Contains(shown, secret) {
			t.Errorf("%q has the password", shown)
		}
	})
}
