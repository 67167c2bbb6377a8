//! Each type and shape reads as C wrote it.

use nvtx_model::Value;
use nvtx_protocol::Payload;
use nvtx_protocol::ext::entry::flag::*;
use nvtx_protocol::ext::entry::types::*;
use nvtx_protocol::ext::payload::Data;

use super::*;
use crate::payload::{Enum, Variant};

#[test]
fn each_scalar_has_its_value() {
    let cases = [
        (I8, bytes![-2i8], "-2"),
        (UCHAR, bytes![200u8], "200"),
        (SHORT, bytes![i16::MIN], "-32768"),
        (UINT, bytes![u32::MAX], "4294967295"),
        (LONG, bytes![i64::MIN], "-9223372036854775808"),
        (SIZE, bytes![u64::MAX], "18446744073709551615"),
        (I128, bytes![-5i128], "-5"),
        (I128, bytes![i128::MIN], "-170141183460469231731687303715884105728"),
        (U128, bytes![1u128 << 64], "18446744073709551616"),
        (FLOAT, bytes![0.1f32], "0.1"),
        (F64, bytes![-1e300f64], "-1e300"),
        (F16, bytes![0xC100u16], "-2.5"),
        (F16, bytes![1u16], "5.9604645e-8"),
        (F16, bytes![0x7C00u16], "inf"),
        (BF16, bytes![0x3FC0u16], "1.5"),
        (F128, bytes![0x4000_4000u128 << 96], "2.5"),
        (F128, bytes![0x7FFF_8000u128 << 96], "NaN"),
        (ADDRESS, bytes![0xBEEFu64], "0xbeef"),
        (REGISTERED_STRING, bytes![7u64], "seven"),
    ];
    for (type_id, bytes, expected) in cases {
        assert_eq!(fields([schema([entry("x", type_id)])], &bytes), format!("x={expected}"));
    }
}

#[test]
fn a_number_keeps_its_type() {
    let schemas = registry([schema([entry("a", I16), entry("b", U32), entry("c", F32)])]);
    let (bytes, mut decoder) = (bytes![-1i32, 2u32, 3f32], Decoder::default());
    let values: Vec<_> =
        decoder.fields(&schemas, &[blob(ID, &bytes)], &strings).map(|field| field.1).collect();
    assert_eq!(values, [Payload::I32(-1), Payload::U32(2), Payload::F32(3.0)].map(Value::Number));
}

#[test]
fn members_are_where_c_puts_them() {
    let entries = [entry("a", U8), entry("b", U64), entry("c", U16)];
    assert_eq!(fields([schema(entries.clone())], &bytes![1u64, 2u64, 3u16]), "a=1 b=2 c=3");
    let packed = |pack_align| [Schema { pack_align, ..schema(entries.clone()) }];
    assert_eq!(fields(packed(1), &bytes![1u8, 2u64, 3u16]), "a=1 b=2 c=3");
    assert_eq!(fields(packed(4), &bytes![1u32, 2u64, 3u16]), "a=1 b=2 c=3");

    let holes = [entry("a", U8), Entry { offset: 6, ..entry("b", U8) }, entry("", U16)];
    assert_eq!(fields([schema(holes)], &[1, 9, 9, 9, 9, 9, 2, 9, 3, 0]), "a=1 b=2 2=3");
}

#[test]
fn a_nested_struct_has_its_alignment_and_its_padding() {
    let outer = schema([entry("a", U8), flagged("p", ID + 1, ARRAY_FIXED, 2), entry("z", U8)]);
    let inner = schema([entry("x", U32), entry("y", U8)]);
    let bytes = bytes![1u32, 2u32, 3u32, 4u32, 5u32, 6u8];
    assert_eq!(fields([outer, inner], &bytes), "a=1 p[0].x=2 p[0].y=3 p[1].x=4 p[1].y=5 z=6");
}

#[test]
fn a_struct_without_a_name_around_one_value_adds_nothing_to_its_name() {
    let wrapper = Schema { name: String::new(), ..schema([entry("uint8", U8)]) };
    let outer = dynamic([entry("n", ID + 1), flagged("v", ID + 1, ARRAY_ZERO_TERMINATED, 0)]);
    assert_eq!(fields([outer, wrapper], &[1, 2, 3, 0]), "n=1 v=[2, 3]");
}

#[test]
fn arrays_of_varying_length_move_what_follows() {
    let entries = [
        flagged("shape", I8, ARRAY_FIXED, 2),
        flagged("cells", U16, ARRAY_LENGTH_INDEX, 0),
        flagged("points", ID + 1, ARRAY_ZERO_TERMINATED, 0),
        entry("last", U32),
    ];
    let schemas = || [dynamic(entries.clone()), schema([entry("x", U8), entry("y", U8)])];
    assert_eq!(
        fields(schemas(), &bytes![1u8, 2u8, 7u16, 8u16, 1u8, 0u8, 0u32, 5u32]),
        "shape[0]=1 shape[1]=2 cells=[7, 8] points=[{x=1, y=0}] last=5"
    );
    assert_eq!(
        fields(schemas(), &bytes![-1i8, 2u8, 0u16, 5u32]),
        "shape[0]=-1 shape[1]=2 cells=[] points=[] last=5"
    );
}

#[test]
fn a_length_may_be_in_another_payload() {
    let schemas = registry([dynamic([flagged("v", U8, ARRAY_LENGTH_PAYLOAD, 1)])]);
    let blobs = [blob(ID, &[4, 5, 6]), blob(U16, &[2, 0])];
    assert_eq!(fields_of(&schemas, &blobs), "v=[4, 5] payload=2");
}

#[test]
fn inline_strings_end_at_their_length_or_a_zero() {
    let entries = [
        flagged("full", STRING, 0, 2),
        flagged("short", CHAR, ARRAY_FIXED, 4),
        flagged("wide", STRING_UTF16, ARRAY_ZERO_TERMINATED, 0),
        entry("n", U8),
        flagged("counted", STRING_UTF32, ARRAY_LENGTH_INDEX, 3),
        flagged("raw", BYTE, ARRAY_FIXED, 2),
    ];
    let rest = bytes![0xD83Du16, 0xDE00u16, 0u16, 1u32, 0xE9u32, 0x0Au8, 0xFFu8];
    assert_eq!(
        fields([dynamic(entries)], &[b"hia\xFF\0x", &rest[..]].concat()),
        "full=hi short=a\u{FFFD} wide=😀 n=1 counted=é raw=0aff"
    );
}

#[test]
fn pointers_and_offsets_lead_into_the_events_payloads() {
    let entries = [
        entry("text", STRING),
        entry("null", STRING),
        flagged("pair", U8, POINTER | ARRAY_FIXED, 2),
        flagged("base", U8, OFFSET_FROM_BASE, 0),
        flagged("here", U8, OFFSET_FROM_HERE, 0),
    ];
    let bytes = bytes![0x1001u64, 0u64, 0x1004u64, 40u64, 1u64, 8u8, 9u8];
    let target = Blob { schema_id: Data::REFERENCED, address: 0x1000, bytes: b"xhi\0\x01\x02" };
    assert_eq!(
        fields_of(&registry([schema(entries)]), &[blob(ID, &bytes), target]),
        "text=hi pair[0]=1 pair[1]=2 base=8 here=9"
    );
}

#[test]
fn an_enum_is_its_name_its_flags_or_its_number() {
    let read = |variants: &[(&str, i64, bool)], value: i16| {
        let variants = variants.iter().map(|&(name, value, is_flag)| Variant {
            name: name.into(),
            value: value as u64,
            is_flag,
        });
        let mut schemas = registry([schema([entry("e", ID + 1)])]);
        schemas
            .define_enum(ID + 1, Enum { size: 2, variants: variants.collect(), ..Enum::default() });
        let (bytes, mut decoder) = (bytes![value], Decoder::default());
        let (_, value) = decoder.fields(&schemas, &[blob(ID, &bytes)], &strings).next().unwrap();
        value.map(|text| text.to_string())
    };
    let text = |text: &str| Value::Text(text.to_owned());
    let modes = [("write", 2, true), ("read", 1, true), ("invalid", -1, false)];
    assert_eq!(read(&modes, -1), text("invalid"));
    assert_eq!(read(&modes, 3), text("read|write"));
    assert_eq!(read(&modes, 9), text("read|0x8"));
    assert_eq!(read(&modes, 8), Value::Number(Payload::U64(8)));
    assert_eq!(read(&[("false", 0, false), ("true", 1, false)], 1), Value::Bool(true));
}

#[test]
fn a_union_shows_the_member_that_is_selected() {
    let members = [entry("int", I32), entry("float", F64)];
    let union = Schema { kind: kind::UNION, ..schema(members.clone()) };
    let before = schema([entry("which", U8), flagged("u", ID + 1, 0, 0), entry("z", U8)]);
    assert_eq!(
        fields([before, union.clone()], &bytes![1u64, 0.5f64, 3u8]),
        "which=1 u.float=0.5 z=3"
    );
    let after = schema([flagged("u", ID + 1, 0, 1), entry("which", U8)]);
    assert_eq!(fields([after, union], &bytes![-4i64, 0u8]), "u.int=-4 which=0");

    let tagged = [&[entry("", UNION_SELECTOR)], &members[..]].concat();
    let tagged = Schema { kind: kind::TAGGED_UNION, ..schema(tagged) };
    let two = schema([flagged("u", ID + 1, ARRAY_FIXED, 2)]);
    assert_eq!(
        fields([two, tagged], &bytes![1u64, -4i64, 2u64, 0.5f64]),
        "u[0].int=-4 u[1].float=0.5"
    );
}

#[test]
fn entries_carry_the_name_category_and_colour_and_may_be_hidden() {
    let entries = [
        flagged("m", REGISTERED_STRING, MESSAGE | HIDE, 0),
        entry("c", CATEGORY),
        entry("k", COLOR),
        flagged("secret", U8, HIDE, 0),
    ];
    assert_eq!(
        fields([schema(entries)], &bytes![7u64, 3u32, 255u32, 1u8]),
        "nvtx.name=seven nvtx.category=3 nvtx.color=255"
    );
}

#[test]
fn payloads_that_are_named_alike_are_all_kept() {
    let blobs = [
        blob(U8, &[1]),
        blob(U16, &[1, 0, 2, 0, 9]),
        blob(STRING, b"text"),
        blob(Data::RAW, &[0xAB]),
        blob(ID, &[5]),
        blob(ID, &[]),
        blob(ID, &[6]),
    ];
    assert_eq!(
        fields_of(&registry([schema([entry("x", U8)])]), &blobs),
        "payload=1 value#2=[1, 2] value#3=text value#4=ab x=5 x#2=6"
    );
}

#[test]
fn the_runtimes_schemas_say_where_the_annotation_is() {
    let described =
        |text: &str| fields([schema([Entry { description: text.into(), ..entry("x", U8) }])], &[1]);
    assert_eq!(
        described(r"site C:\a b.rs:12"),
        r"nvtx.template=s nvtx.file=C:\a b.rs nvtx.line=12 x=1"
    );
    assert_eq!(described("span"), "nvtx.template=s x=1");
    assert_eq!(described("site"), "x=1");
    assert_eq!(described("site of the array"), "x=1");
}
