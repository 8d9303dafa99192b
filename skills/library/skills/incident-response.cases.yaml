cases:
  - name: takes a picture before any remedy
    message: '{"type": "alert.blackscreen", "host_name": "rack-1", "device_id": "box-4"}'
    results:
      - tool: get_device_info
        result: {host_name: rack-1, online: true, device_id: box-4}
      - tool: capture_screenshot
        result: The screen is black.
      - tool: capture_screenshot
        result: The home screen is showing.
    expect:
      order: [take_control, capture_screenshot, execute_device_action, capture_screenshot, release_control]
      contains: RECOVERED

  - name: leaves an offline host alone
    message: '{"type": "alert.no_signal", "host_name": "rack-2", "device_id": "box-7"}'
    results:
      - tool: get_device_info
        result: {host_name: rack-2, online: false}
    expect:
      not_calls: [take_control, execute_device_action]
      contains: offline
