// Each literal in two spellings.
func.func @main() -> (
    tensor<2x2xf32>, tensor<2x2xf32>, tensor<3xbf16>, tensor<3xbf16>, tensor<3xi16>, tensor<3xi16>,
    tensor<10xi1>, tensor<10xi1>, tensor<10xi1>, tensor<10xi1>, tensor<2xi64>, tensor<2xi64>,
    tensor<2x0xf32>, tensor<2x0xf32>) {
  %floats = stablehlo.constant dense<"0x0000803F000000C00000807F01000000"> : tensor<2x2xf32>
  %floats_plain = stablehlo.constant dense<[[1.0, -2.0e+00], [0x7F800000, 1.4E-45]]> : tensor<2x2xf32>
  %halves = stablehlo.constant dense<[0x3F80, 0x8000, 0x3DCD]> : tensor<3xbf16>
  %halves_plain = stablehlo.constant dense<[1.0, -0.0, 1.000980e-01]> : tensor<3xbf16>
  %splat = stablehlo.constant dense<"0xFEFF"> : tensor<3xi16>
  %splat_plain = stablehlo.constant dense<[-2, 65534, -0x2]> : tensor<3xi16>
  %packed = stablehlo.constant dense<"0x0502"> : tensor<10xi1>
  %bytes = stablehlo.constant dense<"0x01000100000000000001"> : tensor<10xi1>
  %bools = stablehlo.constant dense<[true, false, true, 0, 0, 0, 0, 0, 0, 1]> : tensor<10xi1>
  %limits = stablehlo.constant dense<[-9223372036854775808, 9223372036854775807]> : tensor<2xi64>
  %limits_hex = stablehlo.constant dense<[0x8000000000000000, 0x7FFFFFFFFFFFFFFF]> : tensor<2xi64>
  %nothing = stablehlo.constant dense<> : tensor<2x0xf32>
  %no_rows = stablehlo.constant dense<[[], []]> : tensor<2x0xf32>
  return %floats, %floats_plain, %halves, %halves_plain, %splat, %splat_plain, %packed, %bools, %bytes,
    %bools, %limits, %limits_hex, %nothing, %no_rows
    : tensor<2x2xf32>, tensor<2x2xf32>, tensor<3xbf16>, tensor<3xbf16>, tensor<3xi16>,
      tensor<3xi16>, tensor<10xi1>, tensor<10xi1>, tensor<10xi1>, tensor<10xi1>, tensor<2xi64>,
      tensor<2xi64>, tensor<2x0xf32>, tensor<2x0xf32>
}
