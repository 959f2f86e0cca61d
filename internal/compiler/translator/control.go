package translator

import (
	"strconv"
	"strings"
)

// deviceTypes maps the names in a device_type clause to values of acc_device_t.
var deviceTypes = map[string]int{"default": 1, "host": 2, "not_host": 4, "nvidia": 5, "radeon": 8, "cpu": 16, "multicore": 16}

// deviceType returns the acc_device_t that a name such as "NVIDIA" or "acc_device_host" stands for.
func deviceType(name string) int {
	return deviceTypes[strings.TrimPrefix(strings.ToLower(name), "acc_device_")]
}

// translateControl translates init, shutdown and set, with one call for each device type.
func (u *unit) translateControl(d *directive) {
	types := []argument{{}}
	if c := d.clause("device_type"); c != nil {
		if types = c.arguments; d.name == "set" && len(types) > 1 {
			u.failIn(d, c.at, "'set' takes one device type")
		}
	}
	for _, named := range types {
		c := u.newCall(d, d.name)
		if named.text != "" {
			if deviceType(named.text) == 0 {
				u.failIn(d, d.clause("device_type").at, "unknown device type '%s'; use default, host, cpu, multicore, nvidia or radeon", named.text)
			}
			c.flags, c.deviceType = append(c.flags, "has_type"), strconv.Itoa(deviceType(named.text))
		}
		if d.has("device_num") {
			c.flags, c.deviceNumber = append(c.flags, "has_number"), d.clause("device_num").value()
		}
		if d.has("default_async") {
			c.flags, c.async = append(c.flags, "has_default_async"), d.clause("default_async").value()
		}
		u.edits.insert(d.index, "%s", c.execute())
	}
}
