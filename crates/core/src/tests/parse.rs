//! The dump parser on written examples, bad input and its limits.

use super::dumps::*;
use crate::{
    DumpError, Flags, MAX_DUMP_BYTES, MAX_DUMP_DEPTH, MAX_DUMP_NODES, MAX_DUMP_WINDOWS, Node, Rect,
    Screen,
};

fn count(xml: &str) -> Result<usize, DumpError> {
    Screen::parse(xml).map(|screen| screen.nodes().len())
}

fn with_node<T>(attributes: &str, read: impl Fn(&Node) -> T) -> T {
    read(&Screen::parse(&dump(&[format!("<node {attributes}/>")])).unwrap().nodes()[0])
}

#[test]
fn entities_are_resolved_once_in_every_text() {
    let raw = "&lt;b&gt; &amp;amp; &quot;&apos; &#10;&#x1FAD9; 架";
    let attributes = format!("text='{raw}' content-desc='{raw}' hint='{raw}' resource-id='{raw}'");
    with_node(&attributes, |node| {
        for text in [node.text(), node.description(), node.hint(), node.id()] {
            assert_eq!(text, "<b> &amp; \"' \n🫙 架");
        }
    });
}

#[test]
fn a_text_with_a_broken_entity_stays_as_it_is() {
    for raw in ["jam & tea", "&#55357;", "&nbsp;", "&#x110000;", "&"] {
        assert_eq!(with_node(&format!("text='{raw}'"), |node| node.text().into_owned()), raw);
    }
}

#[test]
fn markup_inside_quotes_is_text() {
    let text = r#"a > b /> </hierarchy> clickable="true""#;
    with_node(&format!("text\r\n = '{text}'\thint=\"it's\""), |node| {
        assert_eq!((&*node.text(), &*node.hint(), node.flags), (text, "it's", Flags::empty()));
    });
}

#[test]
fn each_attribute_sets_its_own_flag() {
    for (name, value, flag) in [
        ("clickable", true, Flags::CLICKABLE),
        ("long-clickable", true, Flags::LONG_CLICKABLE),
        ("checkable", true, Flags::CHECKABLE),
        ("scrollable", true, Flags::SCROLLABLE),
        ("password", true, Flags::PASSWORD),
        ("checked", true, Flags::CHECKED),
        ("selected", true, Flags::SELECTED),
        ("focused", true, Flags::FOCUSED),
        ("enabled", false, Flags::DISABLED),
        ("visible-to-user", false, Flags::HIDDEN),
        ("displayed", false, Flags::HIDDEN),
    ] {
        let flags = |value: bool| with_node(&format!("{name}='{value}'"), |node| node.flags);
        assert_eq!((flags(value), flags(!value)), (flag, Flags::empty()), "{name}");
    }
    assert_eq!(with_node("class='android.widget.EditText'", |node| node.flags), Flags::EDITABLE);
}

#[test]
fn nesting_is_kept_whatever_the_elements_are_called() {
    let xml = "<hierarchy><a.Frame><!-- <node> --><node><node/></node><?note?>\
               <b.View bounds='[-5,0][7,9]'/></a.Frame><node/></hierarchy>";
    let screen = Screen::parse(xml).unwrap();
    let shape: Vec<_> = screen.nodes().iter().map(|n| (n.parent, n.depth, n.descendants)).collect();
    assert_eq!(
        shape,
        [(None, 0, 3), (Some(0), 1, 1), (Some(1), 2, 0), (Some(0), 1, 0), (None, 0, 0)]
    );
    assert_eq!(screen.nodes()[3].bounds, Rect::new(-5, 0, 7, 9));
}

#[test]
fn noise_around_the_document_is_ignored() {
    let xml = app(&[button("save", "Save", [0, 0, 10, 10])]);
    let before =
        "\u{feff}java.io.FileNotFoundException: theme.xml\n\tat a.Theme.<init>(Theme.java:1)\n";
    for after in ["UI hierchary dumped to: /dev/tty\r\n", "<node", &xml] {
        assert_eq!(count(&format!("{before}{xml}{after}")), Ok(2));
    }
}

#[test]
fn an_empty_hierarchy_is_a_dump_and_an_error_message_is_not() {
    for xml in ["<hierarchy rotation='0' />", "<hierarchy>\n</hierarchy >"] {
        assert_eq!(count(xml), Ok(0));
    }
    for text in ["", "ERROR: could not get idle state.", "<html><node/></html>"] {
        assert_eq!(count(text), Err(DumpError::NotADump));
    }
}

#[test]
fn a_dump_that_is_cut_anywhere_is_refused() {
    let xml =
        app(&["<!-- 架 -->".into(), button("save", "架 &amp;", [0, 0, 10, 10]), "<node/>".into()]);
    let body = xml.find(" rotation").unwrap();
    for (end, _) in xml.char_indices() {
        let error = if end < body { DumpError::NotADump } else { DumpError::Truncated };
        assert_eq!(count(&xml[..end]), Err(error), "{}", &xml[..end]);
    }
}

#[test]
fn a_malformed_dump_is_refused_with_its_line() {
    for element in [
        "<node text=jam/>",
        "<node bounds='[0,0][10]'/>",
        "<node bounds='[0,0][10,99999999999]'/>",
        "<node clickable/><node text='jam'/>",
        "<node clickable text='jam'/>",
        "</node><node text='jam'/>",
    ] {
        let result = count(&format!("noise\n<hierarchy>\n{element}\n</hierarchy>"));
        assert!(
            matches!(result, Err(DumpError::Malformed { line: 3, .. })),
            "{element}: {result:?}"
        );
    }
}

#[test]
fn each_limit_admits_its_value_and_refuses_one_more() {
    let padded = |bytes: usize| "<hierarchy/>".to_owned() + &" ".repeat(bytes - 12);
    assert_eq!(count(&padded(MAX_DUMP_BYTES)), Ok(0));
    assert_eq!(count(&padded(MAX_DUMP_BYTES + 1)), Err(DumpError::TooLarge));

    let windows = |number| dump(&["<node/>".repeat(number)]);
    assert_eq!(count(&windows(MAX_DUMP_WINDOWS)), Ok(MAX_DUMP_WINDOWS));
    assert_eq!(count(&windows(MAX_DUMP_WINDOWS + 1)), Err(DumpError::TooManyWindows));

    let wide = |nodes: usize| app(&["<node/>".repeat(nodes - 1)]);
    assert_eq!(count(&wide(MAX_DUMP_NODES)), Ok(MAX_DUMP_NODES));
    assert_eq!(count(&wide(MAX_DUMP_NODES + 1)), Err(DumpError::TooManyNodes));

    let deep = |levels| dump(&["<node>".repeat(levels), "</node>".repeat(levels)]);
    assert_eq!(count(&deep(MAX_DUMP_DEPTH)), Ok(MAX_DUMP_DEPTH));
    assert_eq!(count(&deep(MAX_DUMP_DEPTH + 1)), Err(DumpError::TooDeep));
}
