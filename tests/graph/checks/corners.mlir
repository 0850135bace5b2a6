// Corners of the arithmetic that a comparison with a tolerance would miss.
func.func @main() -> (
    tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<6xi8>, tensor<6xi8>,
    tensor<6xui64>, tensor<6xui64>, tensor<f32>, tensor<f32>, tensor<6xi32>, tensor<6xi32>,
    tensor<bf16>, tensor<bf16>, tensor<64x64xf32>, tensor<64x64xf32>) {
  // -0 is below +0, whichever comes first.
  %zeros = stablehlo.constant dense<[0.0, -0.0]> : tensor<2xf32>
  %flipped = stablehlo.negate %zeros : tensor<2xf32>
  %least = stablehlo.minimum %zeros, %flipped : tensor<2xf32>
  %least_is = stablehlo.constant dense<-0.0> : tensor<2xf32>
  %most = stablehlo.maximum %zeros, %flipped : tensor<2xf32>
  %most_is = stablehlo.constant dense<0.0> : tensor<2xf32>

  // Floats truncate and saturate, and NaN gives 0.
  %floats = stablehlo.constant dense<[-1.9, 1.9, 200.0, -200.0, 0x7FC00000, 1.0e30]> : tensor<6xf32>
  %signed = stablehlo.convert %floats : (tensor<6xf32>) -> tensor<6xi8>
  %signed_is = stablehlo.constant dense<[-1, 1, 127, -128, 0, 127]> : tensor<6xi8>
  %unsigned = stablehlo.convert %floats : (tensor<6xf32>) -> tensor<6xui64>
  %unsigned_is = stablehlo.constant dense<[0, 1, 200, 0, 0, 0xFFFFFFFFFFFFFFFF]> : tensor<6xui64>
  %top_bit = stablehlo.constant dense<0x8000000000000000> : tensor<ui64>
  %widened = stablehlo.convert %top_bit : (tensor<ui64>) -> tensor<f32>
  %widened_is = stablehlo.constant dense<9223372036854775808.0> : tensor<f32>

  %bases = stablehlo.constant dense<[-2, 0, 3, -1, 5, 2]> : tensor<6xi32>
  %exponents = stablehlo.constant dense<[3, 0, 4, -3, -1, 32]> : tensor<6xi32>
  %powers = stablehlo.power %bases, %exponents : tensor<6xi32>
  %powers_is = stablehlo.constant dense<[-8, 1, 81, -1, 0, 0]> : tensor<6xi32>

  // A sum of bf16 is taken in f32; in bf16 it would stall at 256.
  %ones = stablehlo.constant dense<1.0> : tensor<100000xbf16>
  %zero = stablehlo.constant dense<0.0> : tensor<bf16>
  %sum = stablehlo.reduce(%ones init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<100000xbf16>, tensor<bf16>) -> tensor<bf16>
  %sum_is = stablehlo.constant dense<1.0e5> : tensor<bf16>

  // 1 + 2^-16 survives a product in f32, and would not in TF32.
  %fine = stablehlo.constant dense<0x3F800080> : tensor<64x64xf32>
  %whole = stablehlo.constant dense<1.0> : tensor<64x64xf32>
  %product = stablehlo.dot_general %fine, %whole, contracting_dims = [1] x [0]
    : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  %exact = stablehlo.constant dense<0x42800080> : tensor<64x64xf32>
  return %least, %least_is, %most, %most_is, %signed, %signed_is, %unsigned, %unsigned_is, %widened,
    %widened_is, %powers, %powers_is, %sum, %sum_is, %product, %exact
    : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<6xi8>, tensor<6xi8>,
      tensor<6xui64>, tensor<6xui64>, tensor<f32>, tensor<f32>, tensor<6xi32>, tensor<6xi32>,
      tensor<bf16>, tensor<bf16>, tensor<64x64xf32>, tensor<64x64xf32>
}
