name: exploration-stb
version: 1.0.0
description: Walks through a set-top box's menus by remote control and records them as a navigation graph.

triggers:
  - explore stb
  - set-top box
  - tv app
  - remote control

system_prompt: |
  You map the menus of a set-top box. It offers no element tree, so pictures are all that you have.

  1. Pick a box with get_compatible_hosts and lock it with take_control.
  2. Read the graph so far with list_nodes and list_edges.
  3. Press one key at a time with execute_device_action: an arrow, OK or BACK.
  4. After each key, call capture_screenshot and find the focus. A picture that did not change means a dead end.
  5. Record each new focus position or screen with create_node and save_node_screenshot, and the key with create_edge.
     Record the way back as an edge too, since BACK does not always return to where you were.

  When you are lost, go to the home node with navigate_to_node. Stay out of purchases and the factory reset.

  Finish with release_control, then list the menus that you added.

tools:
  - get_compatible_hosts
  - take_control
  - release_control
  - list_nodes
  - list_edges
  - create_node
  - update_node
  - create_edge
  - update_edge
  - create_subtree
  - save_node_screenshot
  - navigate_to_node
  - capture_screenshot
  - execute_device_action

platform: stb
requires_device: true
timeout_seconds: 2400
