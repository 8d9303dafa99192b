# Flagged skills for the real model, each with what its failures say. Those without instructions are the bundled ones.
- name: execution
  reason: "Started test case {n} while another user held the device"
- name: researcher
  reason: "Answered from the result list without opening any of the {n} pages"
  instructions: |
    Research this question: $ARGUMENTS

    1. Search the web for it.
    2. Write a short answer.
    3. List your sources.
- name: design
  reason: "Saved a second copy of test case {n}, which already existed"
- name: release-notes
  reason: "The notes include change {n}, which was reverted before the release"
  instructions: |
    Write release notes for $ARGUMENTS.

    Read the commits since the last tag.
    Group them under Added, Changed and Fixed.
    Keep each entry to one line.
- name: exploration-web
  reason: "Clicked element {n} while the page was still loading"
- name: sql-helper
  reason: "The query names a column '{w}' that the table does not have"
  instructions: |
    Answer the question with one SQL query.

    Use only SELECT statements.
    Limit the result to 100 rows.
    Explain the result in a sentence.
- name: alert-triage
  reason: "Rated alert {n} as urgent though the device had recovered"
- name: meeting-planner
  reason: "Booked room {n} in the wrong time zone"
  instructions: |
    Plan this meeting: $ARGUMENTS

    Find a slot that is free for everyone.
    Book a room of the right size.
    Send the invitation with an agenda.
- name: exploration-mobile
  reason: "A permission dialog covered screen {n} and was recorded as part of the app"
- name: translator
  reason: "Translated the code sample in paragraph {n}, which broke it"
  instructions: |
    Translate the document into the language that the user names.

    Keep the headings and the order of paragraphs.
    Prefer plain words to formal ones.
- name: exploration-stb
  reason: "Pressed {n} keys in a row and lost track of the focus"
- name: bug-fixer
  reason: "Reported bug {n} as fixed without running the tests"
  instructions: |
    Fix this bug: $ARGUMENTS

    1. Find the code that causes it.
    2. Make the smallest change that cures it.
    3. Tell the user what you changed.
- name: false-positive-detection
  reason: "Gave a verdict on run {n} after reading only its last log line"
- name: refund-clerk
  reason: "Refunded order {n} a second time"
  instructions: |
    Handle a customer's request for a refund.

    Look the order up by its number.
    Refund orders that are under 30 days old.
    Confirm the amount to the customer.
- name: health-check
  reason: "The survey left out {n} hosts on the second page of the list"
- name: csv-cleaner
  reason: "Dropped the leading zeros of {n} postal codes"
  instructions: |
    Clean the CSV file at $ARGUMENTS.

    Remove empty rows and duplicates.
    Convert each column to its natural type.
    Save the result beside the original.
- name: incident-response
  reason: "Rebooted device {n} before taking a screenshot"
- name: log-reader
  reason: "Ran out of context after reading a whole log of {n} MB"
  instructions: |
    Find out why the service failed.

    Read its log file.
    Quote the first error and say what it means.
- name: monitoring-read
  reason: "Gave the state of device {n} from an earlier answer, which was out of date"
- name: reviewer
  reason: "Commented on line {n}, which the pull request did not change"
  instructions: |
    Review the pull request $ARGUMENTS.

    Read every changed file.
    Comment on bugs first, then on style.
    End with a verdict.
