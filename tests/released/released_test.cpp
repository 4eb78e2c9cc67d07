// The other files here are from version 0.1.0: sources, and what it wrote for them. They never
// change. cli/docs_test.cpp and tests/package run the examples of its manual.
#include <nlohmann/json.hpp>

#include "support.h"

namespace tilewright::test {
namespace {

using Json = nlohmann::json;
using Released = WithFiles;

std::string stored(const std::string& name) {
  return in_project("tests/released/" + name);
}

void expect_same_bits(const std::string& source, const std::string& schedule) {
  const Outcome outcome =
      tilewright({"verify", stored(source), "--schedule", schedule, "--cc", "gcc -O0"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("register kernel"));
}

// A later release may add fields.
void expect_fields_of(const Json& old, const Json& now, const std::string& path = "") {
  ASSERT_TRUE(old.type() == now.type() || (old.is_number() && now.is_number())) << path;
  if (old.is_array() && !old.empty() && !now.empty())
    expect_fields_of(old.front(), now.front(), path);
  if (!old.is_object()) return;
  for (const auto& [name, value] : old.items()) {
    ASSERT_TRUE(now.contains(name)) << path << "/" << name;
    expect_fields_of(value, now.at(name), fmt::format("{}/{}", path, name));
  }
}

TEST_F(Released, SchedulesStillApply) {
  expect_same_bits("product.c", stored("product.tws"));
  expect_same_bits("ldl.c", stored("ldl.tws"));
  expect_same_bits("convolution.tw", stored("convolution.tws"));
}

TEST_F(Released, AReportKeepsItsFieldsAndItsSchedule) {
  const Json old = Json::parse(read_file(stored("report.json")));
  const Json now = Json::parse(tilewright({"explain", stored("product.c"), "--report", "-"}).out);
  EXPECT_EQ(now.at("version"), old.at("version"));
  expect_fields_of(old, now);
  expect_same_bits("product.c",
                   write("old.tws", old.at("regions")[0].at("plans")[0].at("schedule")));
}

TEST_F(Released, ABenchmarkStillServesAsABaseline) {
  const Outcome outcome = tilewright({"bench", stored("product.c"), "--set", "m=40,n=48,k=56",
                                      "--threads", "1", "--runs", "3", "--cc", "gcc -O1",
                                      "--format", "json", "--compare", stored("bench.json")});
  // Whether that is a regression depends on the machine.
  EXPECT_THAT(outcome.err, HasSubstr("times as long"));
  expect_fields_of(Json::parse(read_file(stored("bench.json"))), Json::parse(outcome.out));
}

}  // namespace
}  // namespace tilewright::test
