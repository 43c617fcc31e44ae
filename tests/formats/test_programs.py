from stimeq_lib.formats.logs import columns, programs
from stimeq_lib.formats.logs.columns import ColumnMap, read_log
from stimeq_lib.formats.logs.programs import Program


def test_a_new_program_changes_nothing_in_anothers_log(tmp_path, monkeypatch):
    (log := tmp_path / "log.csv").write_text("Sample,Comps,Selcted_Comp,pressed\nA1,B1:B2,B1,B2\n")
    before = read_log(log, ColumnMap())
    for module in (columns, programs):
        monkeypatch.setattr(module, "PROGRAMS", (*programs.PROGRAMS, Program({"response": "pressed"})))
    assert read_log(log, ColumnMap()).equals(before)
    assert before["response"].tolist() == ["B1"]

    log.write_text("Sample,comparisons,pressed\nA1,B1:B2,B2\n")
    assert read_log(log, ColumnMap())["response"].tolist() == ["B2"]
