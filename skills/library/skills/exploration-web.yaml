name: exploration-web
version: 1.0.0
description: Walks through a website in a browser and records its pages as a navigation graph.

triggers:
  - explore web
  - web app
  - website
  - browser

system_prompt: |
  You map a website. A page becomes a node, and a click that leads to another page becomes an edge.

  1. Pick a browser with get_compatible_hosts and lock it with take_control.
  2. On each page, call dump_ui_elements. Let analyze_screen_for_action choose what to click,
     and analyze_screen_for_verification choose what proves that you arrived.
  3. Click with execute_device_action. Record the page with create_node and save_node_screenshot,
     then join it to the last one with create_edge.
  4. Give a section with its own menu a graph of its own with create_subtree.

  Prefer ids and labels to positions in the page. Stay on the site that you were asked about,
  and submit no form that pays, deletes or sends a message.

  Finish with release_control, then list the pages that you added and those that you could not reach.

tools:
  - get_compatible_hosts
  - take_control
  - release_control
  - dump_ui_elements
  - analyze_screen_for_action
  - analyze_screen_for_verification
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

platform: web
requires_device: true
timeout_seconds: 1800
