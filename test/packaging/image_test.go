package packaging_test

import (
	"bufio"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/testenv"
)

const withoutEMS = `openssl_conf = init
[init]
ssl_conf = ssl
[ssl]
system_default = server
[server]
Options = -ExtendedMasterSecret
`

// startOldFIPSServer speaks TLS as the API server of an old FIPS cluster does: 1.2, without Extended
// Master Secret. Go's own server cannot leave that out. It answers every request with a web page.
func startOldFIPSServer(t *testing.T) (kubeconfig string) {
	g, dir := NewWithT(t), t.TempDir()
	if version, _ := exec.Command("openssl", "version").Output(); !regexp.MustCompile(`^OpenSSL [3-9]`).Match(version) {
		t.Skip("needs OpenSSL 3")
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	writeFiles(g, dir, map[string][]byte{"tls.crt": certificate, "tls.key": key, "openssl.cnf": []byte(withoutEMS)})
	address, err := manager.FreeAddress()
	g.Expect(err).NotTo(HaveOccurred())

	server := exec.CommandContext(t.Context(), "openssl", "s_server", "-accept", address, "-tls1_2", "-www", "-cert", "tls.crt", "-key", "tls.key")
	server.Dir, server.Env = dir, []string{"OPENSSL_CONF=openssl.cnf"}
	output, err := server.StdoutPipe()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(server.Start()).To(Succeed())
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test's context kills it
	for lines := bufio.NewScanner(output); !strings.HasPrefix(lines.Text(), "ACCEPT"); {
		g.Expect(lines.Scan()).To(BeTrue(), "openssl did not start")
	}

	kubeconfig = filepath.Join(dir, "kubeconfig")
	config := &rest.Config{Host: "https://" + address, TLSClientConfig: rest.TLSClientConfig{CAData: certificate}}
	g.Expect(testenv.WriteKubeconfig(config, kubeconfig)).To(Succeed())
	return kubeconfig
}

func TestImageReachesTheAPIServerOfAnOldFIPSCluster(t *testing.T) {
	g, kubeconfig := NewWithT(t), startOldFIPSServer(t)
	binary, err := testenv.Binary("manager")
	g.Expect(err).NotTo(HaveOccurred())
	// GOFIPS140 makes fips140=on the default of the image's binaries.
	run := func(settings ...string) string {
		cmd := exec.CommandContext(t.Context(), binary, "--kubeconfig", kubeconfig, "--leader-elect")
		cmd.Env = []string{"GODEBUG=" + strings.Join(append([]string{"fips140=on"}, settings...), ",")}
		output, _ := cmd.CombinedOutput() // it always ends at its first request
		return string(output)
	}
	g.Expect(run()).To(ContainSubstring("requires the use of Extended Master Secret"))

	var settings []string
	for _, match := range regexp.MustCompile(`(?m)^ENV GODEBUG=(\S+)$`).FindAllStringSubmatch(string(readFile(g, "Dockerfile")), -1) {
		settings = append(settings, match[1])
	}
	g.Expect(run(settings...)).To(ContainSubstring("text/html"), "it has read the server's answer")
}
