//! What cannot be decoded is counted and named, and costs little.

use nvtx_protocol::ext::entry::flag::*;
use nvtx_protocol::ext::entry::types::*;

use super::*;

#[test]
fn a_faulty_schema_is_named_with_the_cause() {
    let cases = [
        (schema([entry("x", 99)]), "an entry has the unknown type 99"),
        (schema([entry("x", ID)]), "an entry has the type 16777216, which was never registered"),
        (Schema { kind: 9, ..schema([entry("x", U8)]) }, "it is of the unknown kind 9"),
        (dynamic([flagged("x", U8, ARRAY_LENGTH_INDEX, 0)]), "entry 0 takes its length"),
        (schema([flagged("x", U8, 7 << 4, 0)]), "entry 0 is an array of a kind"),
        (
            schema([flagged("x", U64, ARRAY_FIXED, 1 << 30)]),
            "it is nested too deeply, or is too large",
        ),
    ];
    for (schema, cause) in cases {
        let fields = fields([schema], &[0; 8]);
        assert!(fields.starts_with(&format!("undecoded=the schema `s`: {cause}")), "{fields}");
    }
}

#[test]
fn what_can_be_read_of_a_faulty_payload_is_kept() {
    let entries = [entry("text", STRING), entry("a", U8), entry("b", U32)];
    assert_eq!(
        fields([schema(entries.clone())], &bytes![0u64, 1u32, 2u16]),
        "a=1 undecoded=the schema `s`: the payload is shorter than its schema says"
    );
    assert_eq!(
        fields([schema(entries)], &bytes![0xBADu64, 1u32, 2u32]),
        "a=1 b=2 undecoded=the schema `s`: a pointer leads outside the event's payloads"
    );
}

#[test]
fn faulty_payloads_are_counted_by_schema() {
    let (schemas, mut decoder) = (registry([schema([entry("x", U64)])]), Decoder::default());
    for blob in [blob(ID, &[1]), blob(ID + 5, &[1]), blob(ID, &[0; 8]), blob(ID, &[2])] {
        decoder.fields(&schemas, &[blob], &strings).for_each(drop);
    }
    assert_eq!(
        decoder.warnings(),
        [
            "could not decode all of 1 payload of the schema 0x1000005: it was never registered",
            "could not decode all of 2 payloads of the schema `s`: the payload is shorter than its schema says",
        ]
    );
}

#[test]
fn schemas_that_multiply_one_byte_are_cut_short() {
    let level = |next| schema(vec![Entry { offset: 1, ..entry("x", next) }; 50]);
    let fields = fields((1..20).map(|depth| level(ID + depth)).chain([level(U8)]), &[0; 32]);
    assert!(fields.ends_with("too large") && fields.len() < 1 << 20, "{}", fields.len());
}

#[test]
fn no_schema_and_no_bytes_make_it_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut whole = 0;
    for _ in 0..20_000 {
        let number = |random: &mut fastrand::Rng| match random.u8(..24) {
            0 => u64::MAX >> random.u32(..64),
            1..12 => 0,
            _ => random.u64(..4),
        };
        let schemas = registry((ID..ID + 3).map(|id| {
            let entries = (0..random.usize(..4)).map(|_| Entry {
                type_id: random
                    .choice([U8, I32, F16, U128, STRING, STRING_UTF16, UNION_SELECTOR, id + 1])
                    .unwrap(),
                flags: number(&mut random) << 4 | 1 << random.u32(..16) & !ARRAY,
                detail: number(&mut random),
                offset: number(&mut random),
                ..Entry::default()
            });
            let entries: Vec<_> = entries.collect();
            let (static_size, pack_align) = (number(&mut random), number(&mut random));
            Schema { kind: random.u64(1..5), static_size, pack_align, ..schema(entries) }
        }));
        let bytes: Vec<_> =
            (0..random.usize(..12)).flat_map(|_| number(&mut random).to_le_bytes()).collect();
        let blobs = [Blob { address: 1, ..blob(ID, &bytes) }, blob(U8, &[2])];
        whole += usize::from(!fields_of(&schemas, &blobs).contains("undecoded"));
    }
    assert!((2_000..18_000).contains(&whole), "{whole} were whole, so one kind is hardly tried");
}
