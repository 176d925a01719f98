/* Watchdog detection, on copies of what each kernel driver puts in sysfs. */
#include "tests/support/support.h"

#include "backends/watchdog.h"
#include "platform.h"

#include <libgen.h>
#include <string.h>

#define ADDRESS "0000:03:00.0"
#define CARD "sys/bus/pci/devices/" ADDRESS
#define ENGINE CARD "/drm/card1/engine/"
#define LOCKUP "sys/module/amdgpu/parameters/lockup_timeout"
#define REQUEST "sys/module/i915/parameters/request_timeout_ms"
#define RELEASE "proc/sys/kernel/osrelease"
constexpr int NEVER = -1;

static const struct {
    const char *driver;
    double ms;
    const char *source;
    const char *files[4][2];
} cards[] = {
    {"amdgpu", 10000, "default", {{LOCKUP, "\n"}, {RELEASE, "6.8.0-31-generic\n"}}},
    {"amdgpu", 2000, "default", {{LOCKUP, "\n"}, {RELEASE, "7.0.1\n"}}},
    {"amdgpu", 2000, "default", {{nullptr}}},
    {"amdgpu", 60000, LOCKUP, {{LOCKUP, "60000\n"}}},
    {"amdgpu", 700, LOCKUP, {{LOCKUP, "5000,700,100,100\n"}}},
    {"amdgpu", 5000, LOCKUP, {{LOCKUP, "5000,-1\n"}}},
    {"amdgpu", 2000, "default", {{LOCKUP, "0,60000\n"}}},
    {"amdgpu", NEVER, LOCKUP, {{LOCKUP, "-1\n"}}},
    {"i915",
     640,
     "preempt_timeout_ms in sysfs",
     {{ENGINE "rcs0/preempt_timeout_ms", "640\n"},
      {ENGINE "ccs0/preempt_timeout_ms", "7500\n"},
      {ENGINE "vcs0/preempt_timeout_ms", "100\n"}}},
    {"i915",
     2500,
     "heartbeat",
     {{ENGINE "rcs0/preempt_timeout_ms", "0\n"}, {ENGINE "rcs0/heartbeat_interval_ms", "2500\n"}}},
    {"i915", 20000, "default request", {{ENGINE "rcs0/heartbeat_interval_ms", "0\n"}}},
    {"i915", NEVER, REQUEST, {{ENGINE "rcs0/heartbeat_interval_ms", "0\n"}, {REQUEST, "0\n"}}},
    {"i915", 640, "default", {{ENGINE "rcs0/heartbeat_interval_ms", "unreadable"}}},
    {"xe",
     3000,
     "in sysfs",
     {{CARD "/tile0/gt0/engines/ccs/job_timeout_ms", "3000\n"},
      {CARD "/tile0/gt0/engines/rcs/job_timeout_ms", "5000\n"}}},
    {"xe", 5000, "default", {{nullptr}}},
};

static void write_system_file(const char *name, const char *text)
{
    ck_assert(pc_directory_make_private(dirname(test_format("%s", test_scratch_path(name)))));
    test_write_file(test_scratch_path(name), text, strlen(text));
}

static pc_device_info detect(pc_device_info device)
{
    pc_system_root = test_scratch_path("");
    pc_watchdog_find(&device, nullptr, false);
    pc_system_root = "";
    return device;
}

START_TEST(card_is_read_by_its_address)
{
    write_system_file(CARD "/uevent",
                      test_format("DRIVER=%s\nPCI_CLASS=30000\n", cards[_i].driver));
    for (size_t i = 0; cards[_i].files[i][0]; i++)
        write_system_file(cards[_i].files[i][0], cards[_i].files[i][1]);
    pc_device_info found = detect((pc_device_info){.is_gpu = true, .pci_address = ADDRESS});
    bool is_off = cards[_i].ms == NEVER;
    ck_assert_int_eq(found.watchdog, is_off ? PC_WATCHDOG_NONE : PC_WATCHDOG_PRESENT);
    ck_assert_double_eq(found.watchdog_ms, is_off ? 0 : cards[_i].ms);
    ck_assert_msg(strstr(found.watchdog_source, cards[_i].source), "%s", found.watchdog_source);
}
END_TEST

START_TEST(gpu_without_an_address_takes_the_strictest)
{
    pc_device_info gpu = {.is_gpu = true};
    write_system_file("sys/class/drm/renderD128/device/uevent", "DRIVER=rockchip-drm\n");
    ck_assert_int_eq(detect(gpu).watchdog, PC_WATCHDOG_UNKNOWN);
    write_system_file("sys/class/drm/renderD129/device/uevent", "DRIVER=panthor\n");
    ck_assert_double_eq(detect(gpu).watchdog_ms, 5000);
    write_system_file("sys/class/drm/renderD130/device/uevent", "DRIVER=msm_dpu\n");
    ck_assert_double_eq(detect(gpu).watchdog_ms, 500);
    write_system_file("sys/class/drm/renderD130/device/uevent", "DRIVER=panfrost\n");
    ck_assert_double_eq(detect(gpu).watchdog_ms, 500);

    ck_assert_int_eq(detect((pc_device_info){.is_gpu = false}).watchdog, PC_WATCHDOG_NONE);
    gpu.pci_address = ADDRESS;
    ck_assert_int_eq(detect(gpu).watchdog, PC_WATCHDOG_UNKNOWN);
}
END_TEST

START_TEST(attribute_says_only_yes_or_no)
{
    pc_device_info device = {.is_gpu = true, .pci_address = ADDRESS};
    pc_watchdog_find(&device, "ATTRIBUTE", _i);
    ck_assert_int_eq(device.watchdog, _i ? PC_WATCHDOG_PRESENT : PC_WATCHDOG_NONE);
    ck_assert_double_eq(device.watchdog_ms, 0);
    ck_assert_str_eq(device.watchdog_source, "ATTRIBUTE");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, card_is_read_by_its_address, 0, COUNT(cards));
    tcase_add_test(tests, gpu_without_an_address_takes_the_strictest);
    tcase_add_loop_test(tests, attribute_says_only_yes_or_no, 0, 2);
}
