cases:
  - name: one of two hosts is down
    message: Do the health check.
    results:
      - tool: list_hosts
        result: [{host_name: rack-1, online: true}, {host_name: rack-2, online: false}]
      - tool: get_device_info
        result: [{host_name: rack-1, device_id: phone-2, state: ready}]
      - tool: list_userinterfaces
        result: [shop]
      - tool: get_compatible_hosts
        result: [{host_name: rack-1, device_id: phone-2}]
    expect:
      order: [list_hosts, get_device_info]
      calls: get_compatible_hosts
      contains: [DEGRADED, rack-2]
