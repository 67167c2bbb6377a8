//! Changes the cells of a sound export of Nsight's. Changed bytes mostly end in SQLite's own checks.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use rusqlite::Connection;
use rusqlite::types::Value;

/// Each one's bytes, and the tables and columns that have rows.
type Database = (Vec<u8>, Vec<(String, String)>);

static DATABASES: LazyLock<Vec<Database>> = LazyLock::new(|| {
    let files = fs::read_dir("corpus/databases").expect("run fuzz/seed first");
    let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    files.sort();
    let columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c";
    let read = |file| {
        let database = Connection::open(&file).unwrap();
        let mut columns = database.prepare(columns).unwrap();
        let columns = columns.query_map([], |row| <(String, String)>::try_from(row)).unwrap();
        let has_rows = |(table, _): &(String, String)| {
            database.prepare(&format!("SELECT * FROM {table}")).unwrap().exists([]).unwrap()
        };
        (fs::read(&file).unwrap(), columns.map(Result::unwrap).filter(has_rows).collect())
    };
    files.into_iter().map(read).collect()
});

fn changed(old: Value, how: u8, by: [u8; 2]) -> Value {
    let small = i64::from(i16::from_le_bytes(by));
    match (how % 12, old) {
        (0, _) => Value::Null,
        (1, _) => Value::Text(String::from_utf8_lossy(&by).into_owned()),
        (2, _) => Value::Real(f64::from_bits((small as u64) << 48)),
        (3, _) => Value::Integer(small.rotate_left(u32::from(how))),
        (4, _) => Value::Integer(i64::MAX.wrapping_add(small)),
        (5, _) => Value::Integer(by[0].into()),
        (6, Value::Blob(bytes)) => Value::Blob(bytes.into_iter().take(by[0].into()).collect()),
        (_, Value::Blob(mut bytes)) if !bytes.is_empty() => {
            let at = usize::from(by[0]) % bytes.len();
            bytes[at] = by[1];
            Value::Blob(bytes)
        }
        (_, Value::Integer(number)) => Value::Integer(number.wrapping_add(small << (how / 32 * 4))),
        (_, Value::Text(text)) => Value::Text(text.chars().take(by[0].into()).collect()),
        _ => Value::Integer(small),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&which, edits)) = bytes.split_first() else { return };
    let (sound, columns) = &DATABASES[usize::from(which) % DATABASES.len()];
    let file = nvtx_fuzz::file_of(sound);
    let database = Connection::open(&file).unwrap();
    database.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN").unwrap();
    for &[column, row, how, low, high] in edits.as_chunks().0.iter().take(24) {
        let (table, column) = &columns[usize::from(column) % columns.len()];
        let row = format!(
            "rowid = (SELECT rowid FROM {table} LIMIT 1 OFFSET {row} % (SELECT count(*) FROM {table}))"
        );
        let select = format!("SELECT \"{column}\" FROM {table} WHERE {row}");
        // A constraint may forbid the change.
        let _ = database.query_row(&select, [], |row| row.get(0)).and_then(|old| {
            let update = format!("UPDATE {table} SET \"{column}\" = ? WHERE {row}");
            database.execute(&update, [changed(old, how, [low, high])])
        });
    }
    database.execute_batch("COMMIT").unwrap();
    nvtx_fuzz::open_file(file.path()).inspect(nvtx_fuzz::exercise);
});
