//! Text that a field is likely to accept, going by its id, its label and the words before it.

use tapswarm_core::{Flags, Screen, spaced_lowercase};

/// The first entry with a word that the field mentions. Addresses and numbers are reserved ones
/// that reach nobody.
const FITTING: [(&[&str], &str); 15] = [
    (&["pin", "otp", "code", "captcha", "验证码"], "123456"),
    (&["password", "passwd", "pwd", "pass", "密码"], PASSWORD),
    (&["email", "mail", "邮箱"], "tester@example.com"),
    (&["phone", "mobile", "tel", "手机", "电话"], "2025550143"),
    (&["url", "link", "website", "server", "host", "网址"], URL),
    (&["date", "birthday", "dob", "日期"], "1990-01-15"),
    (&["zip", "postal", "postcode"], "10001"),
    (&["card", "pan"], "4111111111111111"),
    (&["amount", "price", "number", "count", "quantity", "qty", "age", "金额", "数量"], NUMBER),
    (&["user", "username", "login", "account", "账号", "用户名"], "tester"),
    (&["city", "town", "城市"], "Springfield"),
    (&["country", "国家"], "United States"),
    (&["name", "姓名"], "Test User"),
    (&["address", "street", "地址"], "1 Example Street"),
    (&["search", "query", "find", "搜索"], "a"),
];
const PASSWORD: &str = "Tester-2468!";
pub(crate) const NUMBER: &str = "20";
pub(crate) const URL: &str = "https://example.com";
const ANYTHING: &str = "hello";

pub fn fitting_text(screen: &Screen<'_>, field: usize) -> &'static str {
    let node = &screen.nodes()[field];
    let id = node.id();
    let name = id.rsplit('/').next().unwrap_or_default();
    let words = screen.label(field).map(|label| label.words).unwrap_or_default();
    let own = format!("{name} {words} {} {}", node.description(), node.public_text());
    let is_password = node.flags.contains(Flags::PASSWORD);
    // The words before it may be inside the field before it, and so be that one's label.
    let in_field = |at: usize| {
        std::iter::successors(Some(at), |&at| screen.nodes()[at].parent)
            .any(|at| screen.nodes()[at].flags.contains(Flags::EDITABLE))
    };
    let before = (0..field).rev().take(2).find(|&at| screen.nodes()[at].has_label());
    let by_label = || fit(&screen.nodes()[before.filter(|&at| !in_field(at))?].own_label()?.words);
    let by_content = || node.public_text().parse::<f64>().is_ok().then_some(NUMBER);
    let known = fit(&own).or(is_password.then_some(PASSWORD)).or_else(by_label);
    known.or_else(by_content).unwrap_or(ANYTHING)
}

fn fit(description: &str) -> Option<&'static str> {
    let spaced = spaced_lowercase(description);
    // Chinese has no spaces between its words.
    let mentions = |word: &&str| match word.is_ascii() {
        true => spaced.split(|c: char| !c.is_ascii_alphabetic()).any(|part| part == *word),
        false => spaced.contains(word),
    };
    FITTING.iter().find(|(words, _)| words.iter().any(mentions)).map(|entry| entry.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_fits_the_id_the_hint_or_the_label_before() {
        for (label, field, text) in [
            ("", r#"resource-id="a:id/userEmail""#, "tester@example.com"),
            ("", r#"resource-id="a:id/x" password="true""#, PASSWORD),
            ("", r#"hint="请输入手机号""#, "2025550143"),
            ("Date of birth", "", "1990-01-15"),
            ("Shopping", r#"resource-id="a:id/message""#, ANYTHING),
        ] {
            let xml = format!(
                r#"<hierarchy><node text="{label}"/><node class="EditText" {field}/></hierarchy>"#
            );
            assert_eq!(fitting_text(&Screen::parse(&xml).unwrap(), 1), text, "{xml}");
        }
    }
}
