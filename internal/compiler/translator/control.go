package translator

import (
	"strconv"

	"ferry/internal/compiler/openacc"
)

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
			if openacc.DeviceType(named.text) == 0 {
				u.failIn(d, d.clause("device_type").at, "unknown device type '%s'; use default, host, cpu, multicore, nvidia or radeon", named.text)
			}
			c.flags, c.deviceType = append(c.flags, "has_type"), strconv.Itoa(openacc.DeviceType(named.text))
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
