//! A record's headers. The `rdkafka` crate panics on a name that is not UTF-8, which would stop the pod for good.

#![allow(unsafe_code)]

use std::{ffi::CStr, ptr, slice};

use rdkafka::{
    bindings::{rd_kafka_header_get_all, rd_kafka_message_headers},
    message::BorrowedMessage,
    types::RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR as FINE,
};

/// Those without a value are left out.
pub fn headers_of(record: &BorrowedMessage<'_>) -> Vec<(String, Vec<u8>)> {
    let (mut found, mut all) = (Vec::new(), ptr::null_mut());
    let (mut index, mut name, mut value, mut size) = (0, ptr::null(), ptr::null(), 0);
    // SAFETY: the record owns its headers, and outlives this. After a success, `name` ends with a zero, and `value` is
    // null or has `size` bytes.
    unsafe {
        if rd_kafka_message_headers(record.ptr(), &mut all) != FINE {
            return found;
        }
        while rd_kafka_header_get_all(all, index, &mut name, &mut value, &mut size) == FINE {
            if !value.is_null() {
                let name = CStr::from_ptr(name).to_string_lossy().into_owned();
                found.push((name, slice::from_raw_parts(value.cast::<u8>(), size).to_vec()));
            }
            index += 1;
        }
    }
    found
}
