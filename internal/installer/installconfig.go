package installer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/manifest"
)

// installConfig is the part of the install config that tells which manifests are still as the installer made them.
type installConfig struct {
	FIPS         bool
	ControlPlane struct{ Platform map[string]machinePool }
	Platform     map[string]struct{ DefaultMachinePlatform machinePool }
}

// machinePool has the settings of every platform's machine pool.
type machinePool struct {
	Type, AMIID, IAMProfile                   string
	CPUs, CoresPerSocket, MemoryMB, MemoryMiB int64
	MetadataService                           struct{ Authentication string }
	RootVolume                                struct {
		Size, IOPS, Throughput int64
		Type, KMSKeyARN        string
	}
	OSDisk struct {
		DiskSizeGB, DiskSizeGiB int64
		DiskType                string
	}
}

func (d *Directory) addInstallConfig(o manifest.Object) error {
	configMap, err := manifest.Into[corev1.ConfigMap](o)
	if err != nil || configMap.Name != "cluster-config-v1" || configMap.Data["install-config"] == "" {
		return err
	}
	if yaml.Unmarshal([]byte(configMap.Data["install-config"]), &d.config) != nil {
		return errors.New("its install-config cannot be read") // the parser's error could quote a secret
	}
	return nil
}

// settings returns the fields of a provider spec that the pool sets.
func (p machinePool) settings(kind string) map[string]string {
	number := func(n int64, unit string) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprint(n, unit)
	}
	switch volume, disk := p.RootVolume, p.OSDisk; kind {
	case controlplane.KindAWS:
		return map[string]string{
			"instanceType": p.Type, "ami.id": p.AMIID, "iamInstanceProfile.id": p.IAMProfile,
			"metadataServiceOptions.authentication": p.MetadataService.Authentication,
			rootVolume + "volumeSize":               number(volume.Size, ""), rootVolume + "volumeType": volume.Type,
			rootVolume + "iops": number(volume.IOPS, ""), rootVolume + "throughputMib": number(volume.Throughput, ""), rootVolume + "kmsKey.arn": volume.KMSKeyARN,
		}
	case controlplane.KindAzure:
		return map[string]string{"vmSize": p.Type, "osDisk.diskSizeGB": number(disk.DiskSizeGB, ""), "osDisk.managedDisk.storageAccountType": disk.DiskType}
	case controlplane.KindGCP:
		return map[string]string{"machineType": p.Type, "disks[boot].sizeGb": number(disk.DiskSizeGB, ""), "disks[boot].type": disk.DiskType}
	case controlplane.KindOpenStack:
		return map[string]string{"flavor": p.Type, "rootVolume.diskSize": number(volume.Size, "")}
	case controlplane.KindVSphere:
		return map[string]string{
			"numCPUs": number(p.CPUs, ""), "numCoresPerSocket": number(p.CoresPerSocket, ""),
			"memoryMiB": number(p.MemoryMB, ""), "diskGiB": number(disk.DiskSizeGB, ""),
		}
	case controlplane.KindNutanix:
		memory := number(p.MemoryMiB, "Mi")
		if p.MemoryMiB%1024 == 0 {
			memory = number(p.MemoryMiB/1024, "Gi")
		}
		return map[string]string{
			"vcpuSockets": number(p.CPUs, ""), "vcpusPerSocket": number(p.CoresPerSocket, ""), "memorySize": memory, "systemDiskSize": number(disk.DiskSizeGiB, "Gi"),
		}
	}
	return nil
}

// showsEditOf returns an error if the Machines still have what the install config asked for. Then it is
// the other side that somebody edited, and making it follow the Machines would undo that.
func (c installConfig) showsEditOf(side, kind, field, machineValue string) error {
	var asked string
	for _, platform := range c.Platform {
		asked = cmp.Or(platform.DefaultMachinePlatform.settings(kind)[field], asked)
	}
	for _, pool := range c.ControlPlane.Platform {
		asked = cmp.Or(pool.settings(kind)[field], asked)
	}
	if asked == "" || !strings.EqualFold(asked, machineValue) {
		return nil
	}
	return fmt.Errorf("the install config has %s for %s, as the Machines do, so it was the %s that was edited: make the same change in the Machines", machineValue, field, side)
}
