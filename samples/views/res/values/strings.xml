<?xml version="1.0" encoding="utf-8"?>
<resources>
  <string name="app_name">Ledger</string>
  <string name="tagline">See where your money goes.</string>
  <string name="email">Email</string>
  <string name="password">Password</string>
  <string name="sign_in">Sign in</string>
  <string name="wrong_login">That email and password do not match.</string>

  <string name="this_month">Spent this month</string>
  <string name="hidden">Hidden</string>
  <string name="no_budget">No budget is set</string>
  <string name="budget_left">%s of the budget is left</string>
  <string name="no_expenses">No expenses yet.\nAdd your first one below.</string>
  <string name="add_expense">Add expense</string>
  <string name="category_and_date">%1$s · %2$s</string>
  <string name="export">Export</string>
  <string name="exported">Saved as %s</string>
  <string name="not_exported">The export failed: %s</string>

  <string name="food">Food</string>
  <string name="travel">Travel</string>
  <string name="home">Home</string>
  <string name="fun">Leisure</string>

  <string name="new_expense">New expense</string>
  <string name="purpose">What was it for?</string>
  <string name="amount">Amount</string>
  <string name="category">Category</string>
  <string name="date">Date</string>
  <string name="save">Save</string>
  <string name="needs_purpose">Say what it was for.</string>
  <string name="needs_amount">Give an amount, such as 12.50.</string>
  <string-array name="days_ago">
    <item>Today</item>
    <item>Yesterday</item>
    <item>Two days ago</item>
  </string-array>

  <string name="expense">Expense</string>
  <string name="split_the_bill">Split the bill</string>
  <string name="fewer_people">Fewer</string>
  <string name="more_people">More</string>
  <string name="split_in_three">Three ways</string>
  <plurals name="split">
    <item quantity="one">%1$d person pays %2$s</item>
    <item quantity="other">%1$d people pay %2$s each</item>
  </plurals>
  <string name="share">Share</string>
  <string name="delete">Delete</string>
  <string name="delete_question">Delete this expense?</string>

  <string name="report">Report</string>
  <string name="by_category">By category</string>
  <string name="compare">Compare with last month</string>
  <string name="change">Your spending has changed by %s since last month.</string>

  <string name="budget">Budget</string>
  <string name="budget_question">How much do you plan to spend each month?</string>
  <string name="limit">Dollars a month</string>
  <string name="remove_budget">Go without a budget</string>

  <string name="settings">Settings</string>
  <string name="hide_total">Hide the total</string>
  <string name="back_up">Back up now</string>
  <string name="backed_up">Your ledger is backed up.</string>
  <string name="delete_all">Delete all expenses</string>
  <string name="delete_all_question">Delete every expense?</string>
  <string name="sign_out">Sign out</string>
</resources>
