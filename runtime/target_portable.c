//@ TW_TARGET
#define TW_TARGET
