//! `export --to parquet`. `tests/sql/check` reads its tables with real engines.

use std::fs::{self, File};
use std::path::PathBuf;

use nvtx_trace::{Attributes, Event, EventKind, ThreadId, Trace, Value};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Row;

use crate::support::{Sandbox, trace_of};

const TABLES: [&str; 7] = ["calls", "gpu", "marks", "processes", "ranges", "samples", "tasks"];
const RECORDING: &[u8] = include_bytes!("../../../crates/nvtx-trace/tests/fixtures/v2.nvtx");

fn export(sandbox: &Sandbox, args: &[&str]) -> crate::support::Run {
    sandbox.run(&[&["export", "--to", "parquet", "-o", "out"], args].concat())
}

fn files(sandbox: &Sandbox, table: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.path("out").join(table)).unwrap();
    let mut files = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    files.sort();
    files
}

/// Each row's values of `columns`, with spaces between them.
fn rows(sandbox: &Sandbox, table: &str, columns: &str) -> Vec<String> {
    let open = |file| SerializedFileReader::new(File::open(file).unwrap()).unwrap();
    let rows = files(sandbox, table).into_iter().flat_map(open).map(|row| {
        let row = row.unwrap();
        Vec::from_iter(columns.split(' ').map(|name| text(&row, name))).join(" ")
    });
    rows.collect()
}

fn text(row: &Row, column: &str) -> String {
    row.get_column_iter().find(|(own, _)| *own == column).expect(column).1.to_string()
}

/// A range of 1 ns for each list of fields.
fn with_fields(ranges: &[&[(&str, Value<&str>)]]) -> Trace {
    let events = (0..).zip(ranges).flat_map(|(time, fields)| {
        let fields =
            fields.iter().map(|&(name, value)| EventKind::Field { name, value: Some(value) });
        let open = fields
            .chain([EventKind::Push(Attributes::new("", "read"))])
            .map(move |kind| (time, kind));
        open.chain([(time + 1, EventKind::Pop { domain: "" })])
    });
    events.map(|(time, kind)| Event::new(time, ThreadId::default(), kind)).collect()
}

#[test]
fn a_range_has_its_rows_name_and_its_share_of_that_rows_times() {
    let sandbox = Sandbox::new();
    sandbox.save("run", &trace_of(&[("step#1", 0, 100), ("step#2", 10, 40), ("io", 50, 60)]));
    export(&sandbox, &["run"]).ok();
    assert_eq!(
        rows(
            &sandbox,
            "ranges",
            "name exact_name range_id parent_id start_ns duration_ns inclusive_ns exclusive_ns rank cpu_ns"
        ),
        [
            r#""step#{n}" "step#1" 0 null 0 100 100 60 null null"#,
            r#""step#{n}" "step#2" 1 0 10 30 0 30 null null"#,
            r#""io" "io" 2 0 50 10 10 10 null null"#,
        ]
    );
    assert!(TABLES.iter().all(|table| files(&sandbox, table).len() == 1));
}

#[test]
fn a_field_has_a_column_for_each_of_its_types_and_no_two_share_one() {
    let sandbox = Sandbox::new();
    let first = [("size", 4096u64.into()), ("Size", (-1i64).into()), ("is cached", true.into())];
    let second = [("size", "big".into()), ("hash", u64::MAX.into()), ("ratio", 0.5.into())];
    sandbox.save("run", &with_fields(&[&first, &second]));
    export(&sandbox, &["run"]).ok();
    assert_eq!(
        rows(
            &sandbox,
            "ranges",
            "size_int size_int_2 is_cached_bool size_text hash_uint ratio_float"
        ),
        ["4096 -1 true null null null", r#"null null null "big" 18446744073709551615 0.5"#]
    );
}

#[test]
fn too_many_fields_are_refused_and_leave_no_file() {
    let sandbox = Sandbox::new();
    let names = Vec::from_iter((0..2000).map(|number| format!("field{number}")));
    let fields = Vec::from_iter(names.iter().map(|name| [(&**name, true.into())]));
    sandbox.save("run", &with_fields(&Vec::from_iter(fields.iter().map(|own| &own[..]))));
    let error = export(&sandbox, &["run"]).fails(1);
    assert!(error.starts_with("error: run: ") && error.contains("2002 columns"), "{error}");
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 0);
}

#[test]
fn exporting_again_changes_nothing_and_files_of_one_name_stay_apart() {
    let sandbox = Sandbox::new();
    for (file, end) in [("a/run", 5), ("b/run", 7), ("c/run", 7)] {
        sandbox.save(file, &trace_of(&[("step", 0, end)]));
    }
    export(&sandbox, &["a"]).ok();
    export(&sandbox, &["b"]).ok();
    let content = || {
        TABLES.map(|table| {
            Vec::from_iter(files(&sandbox, table).iter().map(|file| fs::read(file).unwrap()))
        })
    };
    let before = content();
    assert_eq!(
        export(&sandbox, &["a", "b", "c"]).fails(0),
        "warning: c/run: left out as a copy of b/run\n"
    );
    assert!(content() == before && before.iter().all(|files| files.len() == 2));
}

#[test]
fn a_recording_that_has_grown_replaces_its_earlier_export() {
    let sandbox = Sandbox::new();
    for (length, cut_off) in [(RECORDING.len() - 200, "true"), (RECORDING.len(), "false")] {
        sandbox.write("run.nvtx", &RECORDING[..length]);
        export(&sandbox, &["run.nvtx"]).ok();
        let mut rows = rows(&sandbox, "processes", "cut_off schema_version");
        rows.dedup();
        assert_eq!((rows, files(&sandbox, "ranges").len()), (vec![format!("{cut_off} 1")], 1));
    }
}

#[test]
fn rows_go_on_in_further_row_groups() {
    let sandbox = Sandbox::new();
    let count = (1 << 17) + 1;
    let mark =
        |time| Event::new(time, ThreadId::default(), EventKind::Mark(Attributes::new("", "m")));
    sandbox.save("run", &(0..count).map(mark).collect());
    export(&sandbox, &["run"]).ok();
    let reader =
        SerializedFileReader::new(File::open(&files(&sandbox, "marks")[0]).unwrap()).unwrap();
    let groups = reader.metadata().row_groups().iter().map(|group| group.num_rows());
    assert_eq!(Vec::from_iter(groups), [1 << 17, 1]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_recording_has_several_files_in_which_each_range_is_once_and_whole() {
    let sandbox = Sandbox::with(&["server"]);
    sandbox.record(&["./server", "170000", "true"]).ok();
    export(&sandbox, &["run.nvtx"]).ok();
    let open = |file| SerializedFileReader::new(File::open(file).unwrap()).unwrap();
    let counts = |file| open(file).metadata().file_metadata().num_rows();
    let (whole, files) = (sandbox.recording(), files(&sandbox, "ranges"));
    assert_eq!(files.len(), 2);
    assert_eq!(files.iter().map(counts).sum::<i64>(), whole.ranges().count() as i64);

    // What lasted through both is in the second, which is first by name.
    let (task, row) = (whole.range("task"), open(&files[0]).into_iter().map(Result::unwrap));
    let row = row.take(10).find(|row| text(row, "name") == r#""task""#).unwrap();
    assert_eq!(
        ["duration_ns", "exclusive_ns"].map(|name| text(&row, name)),
        [task.duration(), task.exclusive()].map(|time| time.unwrap().as_nanos().to_string())
    );
}

#[test]
fn the_output_must_be_a_folder() {
    let sandbox = Sandbox::new();
    sandbox.save("run", &trace_of(&[("step", 0, 5)]));
    sandbox.run(&["export", "run", "--to", "parquet"]).fails(2);
    let error = sandbox.run(&["export", "run", "--to", "parquet", "-o", "run"]).fails(1);
    assert!(error.contains("cannot make the folder run"), "{error}");
}
