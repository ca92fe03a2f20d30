package installdir

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/source/manifest"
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
	if err := d.budget.Decode([]byte(configMap.Data["install-config"]), &d.config); errors.Is(err, manifest.ErrLimit) {
		return fmt.Errorf("its install-config: %w", err)
	} else if err != nil {
		return errors.New("its install-config cannot be read")
	}
	return nil
}

// settings returns the fields of a provider spec that the pool sets.
func (p machinePool) settings(kind string) map[string]string {
	amount := func(n int64, unit string) string {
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
			rootVolume + "volumeSize":               amount(volume.Size, ""), rootVolume + "volumeType": volume.Type,
			rootVolume + "iops": amount(volume.IOPS, ""), rootVolume + "throughputMib": amount(volume.Throughput, ""), rootVolume + "kmsKey.arn": volume.KMSKeyARN,
		}
	case controlplane.KindAzure:
		return map[string]string{"vmSize": p.Type, "osDisk.diskSizeGB": amount(disk.DiskSizeGB, ""), "osDisk.managedDisk.storageAccountType": disk.DiskType}
	case controlplane.KindGCP:
		return map[string]string{"machineType": p.Type, "disks[boot].sizeGb": amount(disk.DiskSizeGB, ""), "disks[boot].type": disk.DiskType}
	case controlplane.KindOpenStack:
		return map[string]string{"flavor": p.Type, "rootVolume.diskSize": amount(volume.Size, "")}
	case controlplane.KindVSphere:
		return map[string]string{
			"numCPUs": amount(p.CPUs, ""), "numCoresPerSocket": amount(p.CoresPerSocket, ""),
			"memoryMiB": amount(p.MemoryMB, ""), "diskGiB": amount(disk.DiskSizeGB, ""),
		}
	case controlplane.KindNutanix:
		memory := amount(p.MemoryMiB, "Mi")
		if p.MemoryMiB%1024 == 0 {
			memory = amount(p.MemoryMiB/1024, "Gi")
		}
		return map[string]string{
			"vcpuSockets": amount(p.CPUs, ""), "vcpusPerSocket": amount(p.CoresPerSocket, ""), "memorySize": memory, "systemDiskSize": amount(disk.DiskSizeGiB, "Gi"),
		}
	}
	return nil
}

// askedFor reports whether the install config sets a field of the masters to this value.
func (c installConfig) askedFor(kind, field, value string) bool {
	var asked string
	for _, platform := range c.Platform {
		asked = cmp.Or(platform.DefaultMachinePlatform.settings(kind)[field], asked)
	}
	for _, pool := range c.ControlPlane.Platform {
		asked = cmp.Or(pool.settings(kind)[field], asked)
	}
	return asked != "" && strings.EqualFold(asked, value)
}
