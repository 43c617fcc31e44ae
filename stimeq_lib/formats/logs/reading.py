"""Read participants' logs. They are only ever read."""

from dataclasses import replace

from stimeq_lib.analysis.participants import Participants
from stimeq_lib.formats.logs.blocks import read_blocks
from stimeq_lib.formats.logs.choices import read_choices, read_trials
from stimeq_lib.formats.logs.columns import GivenMap, column_map
from stimeq_lib.formats.logs.marks import read_marks
from stimeq_lib.formats.logs.phases import read_phases
from stimeq_lib.formats.logs.rows import GivenFiles, Rows, log_files
from stimeq_lib.formats.params import GivenDesign, one_design
from stimeq_lib.mts.dealer import dealt_table
from stimeq_lib.mts.in_stages import steps_of, with_following
from stimeq_lib.mts.protocol import Protocol
from stimeq_lib.mts.responses import record_responses
from stimeq_lib.mts.trial_list import protocol_for


def score_participants(
    design: GivenDesign, files: GivenFiles, columns: GivenMap = None, *, group: str | None = None
) -> Participants:
    """Score logs from PyMTS, PsychoPy, the paper's authors or a spreadsheet. `columns` is a column map."""
    design, mapped = one_design(design, group), column_map(columns)
    # A design with no stages of its own says nothing of how its trials were cut into blocks.
    protocol = design if isinstance(design, Protocol) else replace(protocol_for(design), stages=(), tests=())
    rows = Rows(log_files(files), mapped)
    dealt = read_trials(rows, protocol)
    choices = read_choices(rows, dealt, protocol, mapped)
    trials = protocol.named(record_responses(dealt_table(protocol.design, [dealt]), {0: choices}))
    correct, schedule = trials["is_correct"].to_numpy(), read_phases(rows, protocol, mapped, dealt.pair)
    marks = read_marks(rows, protocol, schedule, dealt, correct)
    schedule["block"] = read_blocks(rows, protocol, schedule.join(marks), correct)
    responses = (
        schedule.join(trials.drop(columns="seed")).join(rows.text[["simulated", "file", "row"]]).join(marks)
    )
    if not protocol.is_plain:
        responses = with_following(responses, protocol, steps_of(responses, protocol))
    return Participants(protocol, responses, rows.notes)
