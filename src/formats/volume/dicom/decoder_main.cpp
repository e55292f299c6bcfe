// stippel-dicom: decodes compressed DICOM images with GDCM. It is a program of its own because GDCM and its
// codecs print, abort or crash on damaged data.
#include "decoder_protocol.h"

#include <gdcmImage.h>
#include <gdcmSequenceOfFragments.h>

#include <cstdio>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>
#include <vector>

static decoder_answer decode(const decoder_request &request, const std::vector<char> &packed,
                             std::vector<char> &pixels) {
    const gdcm::TransferSyntax syntax = gdcm::TransferSyntax::GetTSType(request.syntax);
    const std::string uid = request.syntax, video = "1.2.840.10008.1.2.4.10";
    if (!syntax.IsValid() || !syntax.IsEncapsulated() || uid.compare(0, video.size(), video) == 0)
        return DECODER_LACKS_SYNTAX;
    gdcm::Fragment fragment;
    fragment.SetByteValue(packed.data(), static_cast<uint32_t>(packed.size()));
    gdcm::SmartPointer<gdcm::SequenceOfFragments> fragments = new gdcm::SequenceOfFragments;
    fragments->AddFragment(fragment);
    gdcm::DataElement element(gdcm::Tag(0x7FE0, 0x0010));
    element.SetValue(*fragments);
    element.SetVLToUndefined();

    gdcm::Image image;
    image.SetNumberOfDimensions(2);
    image.SetColumns(request.columns);
    image.SetRows(request.rows);
    image.SetPixelFormat(gdcm::PixelFormat(request.samples, request.bits_allocated, request.bits_stored,
                                           request.bits_stored - 1, request.is_signed));
    image.SetPhotometricInterpretation(gdcm::PhotometricInterpretation::GetPIType(request.photometric));
    image.SetTransferSyntax(syntax);
    image.SetDataElement(element);
    // GDCM changes the format to what it finds in the data, so there is room to spare and a check afterwards.
    pixels.resize(request.pixel_bytes * 2);
    return image.GetBuffer(pixels.data()) && image.GetBufferLength() == request.pixel_bytes &&
                   image.GetColumns() == request.columns
               ? DECODED
               : DECODER_FAILED;
}

int main() {
    if (isatty(STDIN_FILENO)) {
        fputs("stippel-dicom is started by stippel, to decode compressed DICOM images\n", stderr);
        return 2;
    }
    prctl(PR_SET_DUMPABLE, 0); // a core file would hold a patient's images
    const rlimit memory = {4ULL << 30, 4ULL << 30};
    setrlimit(RLIMIT_AS, &memory);
    FILE *answers = fdopen(dup(STDOUT_FILENO), "wb");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::vector<char> packed, pixels;
    for (decoder_request request; answers && fread(&request, sizeof request, 1, stdin) == 1;) {
        packed.resize(request.packed_bytes);
        if (fread(packed.data(), 1, packed.size(), stdin) != packed.size())
            return 1;
        const itimerval patience = {{0, 0}, {static_cast<time_t>(3 + (request.pixel_bytes >> 19)), 0}};
        setitimer(ITIMER_PROF, &patience, nullptr); // ends a codec that loops
        const decoder_answer answer = decode(request, packed, pixels);
        fputc(answer, answers);
        fwrite(pixels.data(), 1, answer == DECODED ? request.pixel_bytes : 0, answers);
        fflush(answers);
    }
    return 0;
}
