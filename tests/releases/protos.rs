//! The released messages, fields, enums and RPCs keep their names, numbers and types.

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorProto, FileDescriptorSet};

use super::record::{Facts, assert_kept, broken};

const RECORD: &str = "protos.txt";

fn files() -> Vec<FileDescriptorProto> {
    let all = FileDescriptorSet::decode(tapswarm_api::v1::DESCRIPTORS).expect("it is compiled in");
    all.file.into_iter().filter(|file| file.package().starts_with("tapswarm")).collect()
}

fn facts(files: &[FileDescriptorProto]) -> Facts {
    let mut facts = Facts::new();
    for file in files {
        note_types(file.package(), &file.message_type, &file.enum_type, &mut facts);
        for service in &file.service {
            facts.extend(service.method.iter().map(|rpc| {
                let stream = |is_stream| if is_stream { "stream " } else { "" };
                let name = [file.package(), service.name(), rpc.name()].join(".");
                let takes = [stream(rpc.client_streaming()), rpc.input_type()].concat();
                let gives = [stream(rpc.server_streaming()), rpc.output_type()].concat();
                format!("rpc {name}({takes}) returns ({gives})")
            }));
        }
    }
    facts
}

fn note_types(
    scope: &str,
    messages: &[DescriptorProto],
    enums: &[EnumDescriptorProto],
    facts: &mut Facts,
) {
    for (name, value) in enums.iter().flat_map(|it| it.value.iter().map(|value| (it.name(), value)))
    {
        facts.insert(format!("enum {scope}.{name}.{} = {}", value.name(), value.number()));
    }
    for message in messages {
        let scope = format!("{scope}.{}", message.name());
        facts.insert(format!("message {scope}"));
        for field in &message.field {
            let label = match field.oneof_index {
                _ if field.label() == Label::Repeated => "repeated ".to_owned(),
                _ if field.proto3_optional() => "optional ".to_owned(),
                Some(index) => format!("oneof {} ", message.oneof_decl[index as usize].name()),
                None => String::new(),
            };
            let kind = field.type_name.as_deref().unwrap_or(field.r#type().as_str_name());
            facts.insert(format!(
                "message {scope}.{} = {}: {label}{kind}",
                field.name(),
                field.number()
            ));
        }
        note_types(&scope, &message.nested_type, &message.enum_type, facts);
    }
}

#[test]
fn the_released_protos_still_hold() {
    assert_kept(RECORD, &facts(&files()));
}

#[test]
fn an_addition_passes_and_every_other_change_is_noticed() {
    let broken_by = |change: fn(&mut FileDescriptorProto)| {
        let mut files = files();
        change(files.iter_mut().find(|it| it.name().ends_with("campaign.proto")).unwrap());
        broken(RECORD, &facts(&files))
    };
    assert_eq!(broken_by(|it| it.message_type[0].field.push(Default::default())), [""; 0]);
    // The first field of the first message is a repeated string.
    let changes: [fn(&mut FileDescriptorProto); 9] = [
        |it| drop(it.message_type.remove(0)),
        |it| drop(it.message_type[0].field.remove(0)),
        |it| it.message_type[0].field[0].number = Some(999),
        |it| it.message_type[0].field[0].name = Some("other".into()),
        |it| it.message_type[0].field[0].set_type(Type::Sfixed32),
        |it| it.message_type[0].field[0].set_label(Label::Optional),
        |it| it.enum_type[0].value[1].number = Some(999),
        |it| drop(it.service[0].method.remove(0)),
        |it| it.service[0].method[0].server_streaming = Some(true),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        assert!(!broken_by(change).is_empty(), "change {index} went unnoticed");
    }
}
