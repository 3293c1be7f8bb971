#pragma once

#define HOPSIZE_API __attribute__((visibility("default")))
