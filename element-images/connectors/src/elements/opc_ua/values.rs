//! A server's values, times and units, in the terms of a stream.

use jiff::Timestamp;
use opcua::types::{DateTime, EUInformation, Variant};
use penstock_model::{
    schema::{Field, FieldType},
    units::{Conversion, Unit},
};
use penstock_sdk::Value;

use crate::{
    adapting::{finite, widened},
    reading::table::header::unit_readings,
};

/// The error completes a sentence that starts with the node.
pub fn value(variant: &Variant, field: &Field, conversion: Conversion) -> Result<Value, String> {
    let misfit = || format!("is not of the type {}", field.r#type);
    let float = |number: f64| finite(if conversion.is_identity() { number } else { conversion.apply(number) });
    Ok(match (field.r#type, variant) {
        (_, Variant::Empty) => Value::Null,
        (_, Variant::Variant(inner)) => value(inner, field, conversion)?,
        (FieldType::Boolean, Variant::Boolean(truth)) => (*truth).into(),
        (FieldType::Float, Variant::Float(number)) => float(widened(*number)),
        (FieldType::Float, Variant::Double(number)) => float(*number),
        (FieldType::Float, _) => float(whole(variant).ok_or_else(misfit)? as f64),
        (FieldType::Integer, _) => {
            let number = i64::try_from(whole(variant).ok_or_else(misfit)?);
            number.map_err(|_| "is too large for an integer field".to_owned())?.into()
        }
        (FieldType::String, Variant::String(text)) => text.value().as_deref().into(),
        (FieldType::String, Variant::LocalizedText(text)) => text.text.value().as_deref().into(),
        (FieldType::String, Variant::Guid(id)) => id.to_string().as_str().into(),
        (FieldType::Timestamp, Variant::DateTime(moment)) => time(**moment).into(),
        (FieldType::List, Variant::Array(array)) => {
            let items = field.items.as_deref().ok_or_else(misfit)?;
            Value::List(array.values.iter().map(|item| value(item, items, conversion)).collect::<Result<_, _>>()?)
        }
        _ => return Err(misfit()),
    })
}

pub fn whole(variant: &Variant) -> Option<i128> {
    Some(match *variant {
        Variant::SByte(number) => number.into(),
        Variant::Byte(number) => number.into(),
        Variant::Int16(number) => number.into(),
        Variant::UInt16(number) => number.into(),
        Variant::Int32(number) => number.into(),
        Variant::UInt32(number) => number.into(),
        Variant::Int64(number) => number.into(),
        Variant::UInt64(number) => number.into(),
        _ => return None,
    })
}

/// `None` for the first and the last of times, which stand for none.
pub fn time(moment: DateTime) -> Option<Timestamp> {
    /// A tick is 100 ns, and they count from 1601.
    const TICKS_BEFORE_1970: i128 = 116_444_736_000_000_000;
    let ticks = Some(moment.checked_ticks()).filter(|ticks| (1..DateTime::endtimes_ticks()).contains(ticks))?;
    Timestamp::from_nanosecond((i128::from(ticks) - TICKS_BEFORE_1970) * 100).ok()
}

/// What the server may mean, the likeliest first: the unit of its UN/CEFACT code, or else those of the symbol shown.
pub fn units(stated: &EUInformation) -> Vec<Unit> {
    let letters = stated.unit_id.to_be_bytes();
    let is_cefact = stated.namespace_uri.is_empty() || stated.namespace_uri.as_ref().contains("cefact");
    let code = str::from_utf8(&letters).ok().filter(|_| is_cefact).map(|code| code.trim_start_matches('\0'));
    code.and_then(Unit::of_code).map_or_else(|| unit_readings(stated.display_name.text.as_ref()), |unit| vec![unit])
}

/// The field that has the unit: itself, or the items of a list.
pub fn measured(field: &Field) -> &Field {
    field.items.as_deref().map_or(field, measured)
}

/// From the server's unit to the field's. The error completes a sentence that starts with the node.
pub fn conversion(stated: &EUInformation, field: &Field) -> Result<Conversion, String> {
    let (name, field, units) = (&field.name, measured(field), units(stated));
    let Some(declared) = field.unit.as_deref().and_then(|unit| Unit::parse(unit).ok()) else {
        return Ok(Conversion::IDENTITY);
    };
    let Some(likeliest) = units.first() else {
        let shown = stated.display_name.text.as_ref();
        tracing::warn!(field = name, "the server's unit `{shown}` is unknown, and is taken to be {declared}");
        return Ok(Conversion::IDENTITY);
    };
    // UN/CEFACT has no gauge pressures, so a server says `bar` for `barg` too.
    let is_gauge = declared.has_offset() && Unit::parse("Pa").is_ok_and(|pascal| declared.converts_to(&pascal));
    match units.iter().find_map(|unit| unit.conversion_to(&declared, field.difference || is_gauge)) {
        Some(conversion) if conversion.is_identity() || field.r#type == FieldType::Float => Ok(conversion),
        Some(_) => Err(format!("is in {likeliest}, and only a float can be converted to {declared}")),
        None => Err(format!("is in {likeliest}, which does not convert to the declared {declared}")),
    }
}

#[cfg(test)]
mod tests {
    use opcua::types::LocalizedText;

    use super::*;

    fn read(number: Variant, (code, shown): (&str, &str), r#type: FieldType, unit: &str) -> Result<Value, String> {
        let unit_id = if code.is_empty() { -1 } else { code.bytes().fold(0, |id, byte| (id << 8) | i32::from(byte)) };
        let stated = EUInformation { unit_id, display_name: LocalizedText::new("", shown), ..Default::default() };
        let field = Field { unit: Some(unit.into()), ..Field::new("f", r#type) };
        value(&number, &field, conversion(&stated, &field)?)
    }

    #[test]
    fn a_value_arrives_in_the_declared_unit_or_not_at_all() {
        let float = |number: f32, stated, unit| read(number.into(), stated, FieldType::Float, unit);
        assert_eq!(float(98.6, ("FAH", "?"), "Cel"), Ok(37.0.into()));
        assert_eq!(float(98.6, ("", "degF"), "°C"), Ok(37.0.into()));
        assert_eq!(float(250.0, ("KPA", "kPa"), "barg"), Ok(2.5.into()));
        assert_eq!(float(300.0, ("KEL", "K"), "Cel"), Ok(26.85.into()));
        assert_eq!(float(1500.0, ("C26", "ms"), "s"), Ok(1.5.into()));
        assert_eq!(float(0.1, ("", ""), "m"), Ok(0.1.into()));
        assert_eq!(float(f32::NAN, ("MTR", "m"), "m"), Ok(Value::Null));
        assert!(float(1.0, ("BAR", "bar"), "Cel").unwrap_err().contains("is in bar"));
        let integer = |number: Variant, code| read(number, (code, ""), FieldType::Integer, "m");
        assert_eq!(integer(i64::MAX.into(), "MTR"), Ok(i64::MAX.into()));
        assert!(integer(u64::MAX.into(), "MTR").is_err() && integer(1.5.into(), "MTR").is_err());
        assert!(integer(1.into(), "MMT").unwrap_err().contains("only a float"));
    }
}
