//! `update_skill` and `remove_skill`.

use serde_json::{Value, json};
use skillfetch_testkit::skill_md;

use super::session::{Session, question, tool};
use super::{assert_fails, assert_has, assert_succeeds, no, yes};
use crate::{add_all, home, site_with};

const MAIN: &str = ".agents/skills/orders/SKILL.md";

fn on_orders(name: &str) -> Value {
    tool(name, &json!({"name": "orders"}))
}

#[test]
fn an_update_is_reviewed_and_installs_what_was_shown() {
    let (home, site) = (home(), site_with(&["orders"]));
    add_all(&home, &site);
    let (mut session, call) = (Session::start(&home, "--allow-private"), on_orders("update_skill"));
    assert_succeeds(&session.call(&call), &["orders is up to date"]);

    site.publish(&[("orders", skill_md("orders", "Second edition."))]);
    assert_fails(&Session::start(&home, "").call(&call), &["forbidden-address"]);
    let asked = session.call(&call);
    assert_has(question(&asked), &["Update orders?", "| -Secret of orders.\n| +Second edition."]);
    assert_fails(&session.answer(&call, &asked, &no())["result"], &["declined"]);
    assert_eq!(home.files_holding("Second edition"), [""; 0]);

    let asked = session.call(&call);
    site.publish(&[("orders", skill_md("orders", "Third edition."))]);
    assert_succeeds(&session.answer(&call, &asked, &yes())["result"], &["Updated orders"]);
    assert_eq!(home.read(MAIN), skill_md("orders", "Second edition."));

    home.write(MAIN, skill_md("orders", "Mine."));
    assert_fails(&session.call(&call), &["`orders` was not updated", "only the user can decide"]);
    home.run("pin orders").exits(0);
    assert_fails(&session.call(&call), &["pinned"]);
}

#[test]
fn a_removal_is_asked_for_and_keeps_the_users_edits() {
    let (home, site) = (home(), site_with(&["orders"]));
    add_all(&home, &site);
    home.write(MAIN, skill_md("orders", "Mine."));
    home.write(".agents/skills/by-hand/SKILL.md", skill_md("by-hand", "Mine."));
    let (mut session, call) = (Session::start(&home, ""), on_orders("remove_skill"));

    let asked = session.call(&call);
    assert_fails(&session.answer(&call, &asked, &no())["result"], &["declined"]);
    assert!(home.exists(MAIN));
    assert_has(&session.approve(&call), &["Remove orders?", "saved as version 2"]);
    assert!(!home.exists(MAIN));
    home.run("pin orders 2").exits(0);
    assert_eq!(home.read(MAIN), skill_md("orders", "Mine."));

    for name in ["by-hand", "../orders"] {
        assert_fails(&session.call(&tool("remove_skill", &json!({"name": name}))), &[name]);
    }
    assert!(home.exists(".agents/skills/by-hand/SKILL.md"));
}
