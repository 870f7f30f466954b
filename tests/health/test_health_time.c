/* The rules that take minutes and days, on a clock of the test's own. */
#include "health/observe.h"
#include "tests/support/harness.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

static struct device_health health;

static int64_t usec(int64_t seconds)
{
    return (seconds + 1) * (int64_t)USEC_PER_SEC;
}

static bool is_open(enum finding finding)
{
    return device_health_find(&health, finding) && device_health_find(&health, finding)->count;
}

/* Whether the finding is open after a check has seen this at that time. */
static bool sees(enum finding finding, enum observation_kind kind, int level, int64_t seconds)
{
    struct observations seen = { .began = { usec(seconds), usec(seconds) } };

    observe(&seen, finding, kind, level, kind == OBSERVED_RATE ? 100 : 0, NULL);

    device_health_age(&health, usec(seconds));
    ck_assert_int_eq(observe_all(&health, &seen, false, usec(seconds)), 0);
    return is_open(finding);
}

TEST(a_trickle_never_adds_up_and_a_storm_ends_ten_minutes_after_it_stops)
{
    for (int i = 0; i < 100; i++)
        ck_assert(!sees(FINDING_PCIE_ERROR_RATE, OBSERVED_RATE, 40 * i, 30L * i));
    /* Nor does what gathered while the device could not be read. */
    ck_assert(!sees(FINDING_PCIE_ERROR_RATE, OBSERVED_RATE, 9000, DAY));
    ck_assert(sees(FINDING_PCIE_ERROR_RATE, OBSERVED_RATE, 9100, DAY + 30));
    ck_assert(sees(FINDING_PCIE_ERROR_RATE, OBSERVED_RATE, 9100, DAY + 10 * MINUTE));
    ck_assert(!sees(FINDING_PCIE_ERROR_RATE, OBSERVED_RATE, 0, DAY + 11 * MINUTE));
}

TEST(a_slowdown_that_blinks_is_no_fault_and_one_that_lasts_is)
{
    for (int i = 0; i < 20; i++)
        ck_assert(!sees(FINDING_SLOWDOWN, OBSERVED_STATE, i % 2 == 0, 30L * i));
    ck_assert(!sees(FINDING_SLOWDOWN, OBSERVED_STATE, 1, HOUR));
    ck_assert(sees(FINDING_SLOWDOWN, OBSERVED_STATE, 1, HOUR + MINUTE));
    ck_assert(!sees(FINDING_SLOWDOWN, OBSERVED_STATE, 0, HOUR + 2 * MINUTE));
}

TEST(a_link_that_is_narrow_for_a_moment_is_no_fault)
{
    ck_assert(!sees(FINDING_LINK_NARROW, OBSERVED_STATE, 0, 0));
    ck_assert(!sees(FINDING_LINK_NARROW, OBSERVED_STATE, 4, 30));
    ck_assert(!sees(FINDING_LINK_NARROW, OBSERVED_STATE, 0, 33));
    ck_assert(!sees(FINDING_LINK_NARROW, OBSERVED_STATE, 4, 60));
    ck_assert(sees(FINDING_LINK_NARROW, OBSERVED_STATE, 4, 63));
}

TEST(a_fabric_has_five_minutes_to_come_up)
{
    ck_assert(!sees(FINDING_FABRIC_NOT_READY, OBSERVED_STATE, 1, 0));
    ck_assert(!sees(FINDING_FABRIC_NOT_READY, OBSERVED_STATE, 1, 4L * MINUTE));
    ck_assert(sees(FINDING_FABRIC_NOT_READY, OBSERVED_STATE, 1, 5L * MINUTE));
}

TEST(a_driver_that_does_not_take_a_device_is_a_fault_only_if_it_did_until_this_boot)
{
    ck_assert(!sees(FINDING_DRIVER_FAILED, OBSERVED_STATE, 1, 0));
    ck_assert(!sees(FINDING_DRIVER_FAILED, OBSERVED_STATE, 1, HOUR));
    health.worked = health.worked_in_this_boot = WORKED_FULLY;
    ck_assert(!sees(FINDING_DRIVER_FAILED, OBSERVED_STATE, 1, 2L * HOUR));
    ck_assert(!sees(FINDING_DRIVER_FAILED, OBSERVED_STATE, 1, 3L * HOUR));
    device_health_was_rebooted(&health, usec(DAY));
    ck_assert(!sees(FINDING_DRIVER_FAILED, OBSERVED_STATE, 1, DAY));
    ck_assert(sees(FINDING_DRIVER_FAILED, OBSERVED_STATE, 1, DAY + MINUTE));
}

TEST(a_driver_that_stands_in_is_a_fault_only_where_the_right_one_has_worked)
{
    health.worked = health.worked_in_this_boot = WORKED_IN_PART;
    ck_assert(!sees(FINDING_DRIVER_FAILED, OBSERVED_STATE, 1, 0));
    ck_assert(!sees(FINDING_DRIVER_FAILED, OBSERVED_STATE, 1, HOUR));
    health.worked = WORKED_FULLY;
    ck_assert(!sees(FINDING_DRIVER_FAILED, OBSERVED_STATE, 1, DAY));
    ck_assert(sees(FINDING_DRIVER_FAILED, OBSERVED_STATE, 1, DAY + MINUTE));
}

TEST(links_are_held_to_the_most_that_were_up)
{
    ck_assert(!sees(FINDING_PEER_LINK_DOWN, OBSERVED_SUPPLY, 0, 0));
    ck_assert(!sees(FINDING_PEER_LINK_DOWN, OBSERVED_SUPPLY, 12, 30));
    ck_assert(!sees(FINDING_PEER_LINK_DOWN, OBSERVED_SUPPLY, 8, 60));
    ck_assert(sees(FINDING_PEER_LINK_DOWN, OBSERVED_SUPPLY, 8, 90));
    ck_assert(!sees(FINDING_PEER_LINK_DOWN, OBSERVED_SUPPLY, 12, 120));
}

TEST(a_notice_lasts_an_hour_and_a_fault_does_not_age)
{
    device_health_raise(&health, FINDING_PROGRAM_ERROR, NULL, usec(0));
    device_health_raise(&health, FINDING_OFF_THE_BUS, NULL, usec(0));
    device_health_age(&health, usec(HOUR - 1));
    ck_assert(is_open(FINDING_PROGRAM_ERROR));
    device_health_age(&health, usec(400L * DAY));
    ck_assert(!is_open(FINDING_PROGRAM_ERROR) && is_open(FINDING_OFF_THE_BUS));
}

TEST(a_fault_every_four_days_does_not_escalate_and_one_a_day_does)
{
    for (int64_t day = 0; day <= 40; day += 4) {
        device_health_raise(&health, FINDING_FIRMWARE_FAULT, NULL, usec(day * DAY));
        device_health_was_reset(&health, INT64_MAX, usec(day * DAY));
    }
    ck_assert(!is_open(FINDING_RECURRING));
    device_health_raise(&health, FINDING_FIRMWARE_FAULT, NULL, usec(41L * DAY));
    ck_assert(is_open(FINDING_RECURRING));
}
